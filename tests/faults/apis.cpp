#include "faults/apis.hpp"

#include <co_routine.h>
#include <st.h>

namespace {

using std::chrono::milliseconds;

void* call_body(void* body) {
  (*static_cast<const std::function<void()>*>(body))();
  return nullptr;
}

void* as_argument(const std::function<void()>& body) {
  return const_cast<std::function<void()>*>(&body);
}

template <bool shared>
Api cpp_api(const char* name) {
  static weft::Condition turn;
  return {name,
          [](const Bodies& bodies) {
            const auto stacks = shared ? weft::SharedStacks(1) : weft::SharedStacks();
            std::vector<weft::Task<>> tasks;
            for (const auto& body : bodies) {
              tasks.push_back(weft::spawn({.shared = stacks}, std::cref(body)));
            }
          },
          [](int length) { weft::sleep_for(milliseconds(length)); },
          [](pollfd* fds, int count, int limit) {
            return weft::poll(std::span(fds, count), milliseconds(limit)).value();
          },
          [] { turn.signal(), turn.wait(); },
          [] { turn.signal(); }};
}

Api st_api(const char* name) {
  static st_cond_t turn = nullptr;
  return {name,
          [](const Bodies& bodies) {
            ASSERT_EQ(st_init(), 0);
            turn = st_cond_new();
            std::vector<st_thread_t> threads;
            for (const auto& body : bodies) {
              threads.push_back(st_thread_create(call_body, as_argument(body), 1, 0));
            }
            for (st_thread_t thread : threads) st_thread_join(thread, nullptr);
            st_cond_destroy(turn);
          },
          [](int length) { st_usleep(length * 1000ULL); },
          [](pollfd* fds, int count, int limit) { return st_poll(fds, count, limit * 1000ULL); },
          [] { st_cond_signal(turn), st_cond_wait(turn); },
          [] { st_cond_signal(turn); }};
}

template <bool shared>
Api co_api(const char* name) {
  static stCoCond_t* turn = nullptr;
  static std::size_t unfinished = 0;
  return {name,
          [](const Bodies& bodies) {
            static stShareStack_t* const stacks = shared ? co_alloc_sharestack(1, 0) : nullptr;
            stCoRoutineAttr_t attributes;
            attributes.share_stack = stacks;
            const auto routine = [](void* body) { return call_body(body), --unfinished, body; };
            turn = co_cond_alloc();
            unfinished = bodies.size();
            std::vector<stCoRoutine_t*> coroutines(bodies.size());
            for (std::size_t i = 0; i < bodies.size(); ++i) {
              ASSERT_EQ(co_create(&coroutines[i], &attributes, routine, as_argument(bodies[i])), 0);
              co_resume(coroutines[i]);
            }
            co_eventloop(
                co_get_epoll_ct(), [](void*) { return unfinished > 0 ? 0 : -1; }, nullptr);
            for (stCoRoutine_t* coroutine : coroutines) co_release(coroutine);
            co_cond_free(turn);
          },
          [](int length) { co_poll(co_get_epoll_ct(), nullptr, 0, length); },
          [](pollfd* fds, int count, int limit) {
            return co_poll(co_get_epoll_ct(), fds, count, limit);
          },
          [] { co_cond_signal(turn), co_cond_timedwait(turn, -1); },
          [] { co_cond_signal(turn); }};
}

}  // namespace

void PrintTo(const Api& api, std::ostream* out) { *out << api.name; }

INSTANTIATE_TEST_SUITE_P(, EachApi,
                         testing::Values(cpp_api<false>("cpp"), cpp_api<true>("cpp_shared"),
                                         st_api("st"), co_api<false>("co"),
                                         co_api<true>("co_shared")),
                         testing::PrintToStringParamName());
