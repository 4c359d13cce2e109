#include <weft/io/attempt.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <string_view>

#include <weft/io/retry.hpp>

namespace weft {
namespace {

// What a pipe or a terminal that is ready can surely take of `buffer`. For a terminal that is a
// little plain text, or one character that it may expand.
iovec safe_piece(iovec buffer, bool is_pipe) {
  const std::string_view bytes(static_cast<const char*>(buffer.iov_base), buffer.iov_len);
  const std::size_t most =
      is_pipe ? PIPE_BUF : std::clamp<std::size_t>(bytes.find_first_of("\n\r\t"), 1, 256);
  return {buffer.iov_base, std::min(bytes.size(), most)};
}

}  // namespace

short ready_events(int fd, short events) {
  pollfd wanted = {fd, events, 0};
  return TEMP_FAILURE_RETRY(::poll(&wanted, 1, 0)) < 0 ? short{POLLERR} : wanted.revents;
}

ssize_t attempt_transfer(int fd, mode_t type, short direction, std::span<const iovec> buffers) {
  const auto call = [&](std::span<const iovec> part, int flags) {
    return (direction == POLLIN ? preadv2 : pwritev2)(fd, part.data(), int(part.size()), -1, flags);
  };
  // Linux can be asked not to block just this once, on some kinds of file.
  if (S_ISFIFO(type) || S_ISSOCK(type) || (type & S_IFMT) == 0) {  // no type: an eventfd, say
    const ssize_t moved = call(buffers, RWF_NOWAIT);
    if (moved >= 0 || errno != EOPNOTSUPP) return moved;
  }
  std::size_t total = 0;
  for (const iovec& buffer : buffers) total += buffer.iov_len;
  if (total == 0 || S_ISREG(type) || (fcntl(fd, F_GETFL) & O_NONBLOCK)) return call(buffers, 0);

  // Otherwise look first, and write no more than there is room for.
  if (!is_ready(fd, direction)) return would_block();
  const bool fits = direction == POLLIN || (S_ISFIFO(type) ? total <= PIPE_BUF : !isatty(fd));
  if (fits) return call(buffers, 0);
  const iovec piece = safe_piece(*std::ranges::find_if(buffers, &iovec::iov_len), S_ISFIFO(type));
  return call({&piece, 1}, 0);
}

}  // namespace weft
