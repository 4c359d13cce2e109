// Seeded random programs over several shared stacks. Each coroutine recurses to changing depths and
// resumes, releases, resets and blocks at random. Every frame must keep its bytes through it all.
#include <co_routine.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <random>

#include <weft/weft.hpp>

namespace {

enum class Expected { absent, suspended, running, blocked, finished };

struct Slot {
  stCoRoutine_t* handle = nullptr;
  Expected state = Expected::absent;
};

class Program {
 public:
  explicit Program(unsigned seed) : random_(seed) {
    running = this;
    stacks_ = co_alloc_sharestack(1 + below(4), 256 << 10);
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends_.data()), 0);
  }

  ~Program() {
    for (const Slot& slot : slots_) {
      if (slot.handle) co_release(slot.handle);
    }
    EXPECT_EQ(co_cond_free(condition_), 0);
    weft_free_sharestack(stacks_);
    for (const int fd : ends_) close(fd);
  }

  // Returns how many frames were checked.
  long run() {
    for (int step = 0; step < 300 && !testing::Test::HasFailure(); ++step) {
      disturb();
      if (below(4) == 0) weft::sleep_for(std::chrono::seconds(0));
    }
    return frames_checked_;
  }

 private:
  // A frame's bytes, linked to its caller's.
  struct Frame {
    const Frame* caller;
    unsigned seed;
    std::span<volatile unsigned char> bytes;
  };
  static unsigned char byte_at(unsigned seed, std::size_t i) { return (seed + i * 31) % 253; }

  int below(int limit) { return static_cast<int>(random_() % limit); }

  static void* coroutine_main(void* slot) {
    co_enable_hook_sys();
    running->descend(*static_cast<Slot*>(slot), nullptr, 0);
    static_cast<Slot*>(slot)->state = Expected::finished;
    return nullptr;
  }

  void descend(Slot& self, const Frame* caller, int depth) {
    const std::size_t size = 1 + below(below(8) == 0 ? 6000 : 200);
    const Frame frame = {caller,
                         static_cast<unsigned>(random_()),
                         {static_cast<unsigned char*>(alloca(size)), size}};
    for (std::size_t i = 0; i < size; ++i) frame.bytes[i] = byte_at(frame.seed, i);
    while (below(depth == 0 ? 12 : 4) != 0) {
      if (depth < 10 && below(3) == 0) {
        descend(self, &frame, depth + 1);
      } else {
        act(self);
      }
      ASSERT_EQ(co_self(), self.handle);
      ASSERT_EQ(self.state, Expected::running);
      check(&frame);
    }
  }

  void check(const Frame* frame) {
    for (; frame; frame = frame->caller, ++frames_checked_) {
      const volatile unsigned char* bytes = frame->bytes.data();
      for (std::size_t i = 0, size = frame->bytes.size(); i < size; ++i) {
        if (bytes[i] != byte_at(frame->seed, i)) FAIL() << "byte " << i << " of " << size;
      }
    }
  }

  void act(Slot& self) {
    const int choice = below(12);
    if (choice < 4) return disturb();
    if (choice < 8) {
      self.state = Expected::suspended;
      return co_yield_ct();
    }
    self.state = Expected::blocked;
    char byte = 0;
    pollfd wanted = {ends_[0], POLLIN, 0};
    switch (choice) {
      case 8: EXPECT_EQ(usleep(0), 0); break;
      case 9: EXPECT_EQ(co_cond_timedwait(condition_, below(2) * 1'000'000), 0); break;
      case 10: EXPECT_TRUE(read(ends_[0], &byte, 1) == 1 && byte == '!'); break;
      default: EXPECT_TRUE(poll(&wanted, 1, 1'000'000) == 1 && wanted.revents == POLLIN);
    }
    self.state = Expected::running;
  }

  // Does something to another coroutine.
  void disturb() {
    Slot& other = slots_[below(slots_.size())];
    const int choice = below(16);
    if (other.state == Expected::absent) return create(other);
    if (other.state == Expected::running) return;
    if (choice == 0) {
      co_release(std::exchange(other, {}).handle);
    } else if (choice == 1 || other.state == Expected::finished) {
      co_reset(other.handle);
      other.state = Expected::suspended;
    } else if (other.state == Expected::suspended) {
      other.state = Expected::running;
      co_resume(other.handle);
      EXPECT_NE(other.state, Expected::running);
    } else if (choice < 9) {
      co_cond_signal(condition_);
    } else {
      send(ends_[1], "!", 1, MSG_DONTWAIT);
    }
  }

  void create(Slot& slot) {
    stCoRoutineAttr_t attributes;
    if (below(5) != 0) attributes.share_stack = stacks_;
    ASSERT_EQ(co_create(&slot.handle, &attributes, coroutine_main, &slot), 0);
    slot.state = Expected::suspended;
  }

  static inline Program* running = nullptr;
  std::mt19937 random_;
  std::array<Slot, 12> slots_;
  stShareStack_t* stacks_;
  stCoCond_t* condition_ = co_cond_alloc();
  std::array<int, 2> ends_{};
  long frames_checked_ = 0;
};

TEST(RandomCoroutines, EveryFrameKeepsItsBytes) {
  long frames = 0;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    frames += Program(seed).run();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  EXPECT_GT(frames, 50'000);
}

}  // namespace
