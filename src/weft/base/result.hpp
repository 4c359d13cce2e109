/// @file
/// Errors as values. A call that can fail returns a Result: its value, or an errno code.
#pragma once

#if __cplusplus < 202002L
#error "Weft's C++ API needs C++20: compile with -std=c++20"
#endif

#include <cerrno>
#include <new>
#include <string>
#include <system_error>
#include <utility>

namespace weft {

/// Why a call failed, as an errno code. A wait that ran out of time gives ETIME, and one that
/// was interrupted gives EINTR.
struct Error {
  int code;
  /// The code in words, as strerror gives it.
  [[nodiscard]] std::string message() const { return std::generic_category().message(code); }
};

/// Success or an Error. True on success.
class Status {
 public:
  constexpr Status() = default;
  constexpr Status(Error error) : code_(error.code) {}

  explicit constexpr operator bool() const { return code_ == 0; }  ///< True on success.
  [[nodiscard]] constexpr Error error() const { return {code_}; }  ///< Its code is 0 on success.
  [[nodiscard]] constexpr bool timed_out() const { return code_ == ETIME; }    ///< Is it ETIME?
  [[nodiscard]] constexpr bool interrupted() const { return code_ == EINTR; }  ///< Is it EINTR?

  /// Throws std::system_error on failure, for callers who prefer exceptions.
  void check() const {
    if (code_ != 0) throw std::system_error(code_, std::generic_category());
  }

 private:
  int code_ = 0;
};

/// A T or an Error. True on success.
template <class T>
class [[nodiscard]] Result : public Status {
 public:
  constexpr Result(T value) : value_(std::move(value)) {}
  constexpr Result(Error error) : Status(error) {}

  T& operator*() { return value_; }  ///< The value. Only after a success.
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }  ///< The value's members. Only after a success.
  const T* operator->() const { return &value_; }
  T value_or(T otherwise) const { return *this ? value_ : otherwise; }  ///< `otherwise` on failure.
  /// The value. Throws std::system_error on failure.
  T value() && {
    check();
    return std::move(value_);
  }
  T& value() & {
    check();
    return value_;
  }

 private:
  T value_{};
};

/// Puts errno back at the end of the scope. Weft's errors are values, so it leaves errno alone.
struct KeepErrno {
  ~KeepErrno() { errno = value; }
  int value = errno;
};

/// Calls a function at the end of the scope, whether that ends by a return or by an exception.
template <class Function>
struct AtEnd {
  explicit AtEnd(Function function) : function(function) {}
  ~AtEnd() { function(); }
  Function function;
};

/// Runs code that allocates, and turns std::bad_alloc into ENOMEM.
template <class Function>
Status allocating(Function function) {
  try {
    function();
    return {};
  } catch (const std::bad_alloc&) {
    return Error{ENOMEM};
  }
}

}  // namespace weft
