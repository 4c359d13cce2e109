/** @file
 * libco's stand-in for lambdas, which C++98 lacks. Each macro takes up to seven variables.
 *
 *     co_ref(shared, total);       // shared.total refers to total
 *     co_func(Add, shared, step) { // a class Add, with its own copies of shared and step
 *       shared.total += step;
 *     }
 *     co_func_end;
 *     Add(shared, step).exec(); */
#ifndef WEFT_CO_CLOSURE_H
#define WEFT_CO_CLOSURE_H

// NOLINTBEGIN(modernize-*, bugprone-macro-parentheses): C++98, and the arguments are being declared
/** The base of every class that co_func makes. */
struct stCoClosure_t {
  virtual ~stCoClosure_t() {}
  virtual void exec() = 0; /**< Runs its body. */
};

/** Declares `name`, whose members refer to the variables that follow. */
#define co_ref(name, ...)                        \
  WEFT_EACH(WEFT_NAME_TYPE, name, __VA_ARGS__)   \
  struct WeftReferences_##name {                 \
    WEFT_EACH(WEFT_REFERENCE, name, __VA_ARGS__) \
  } name = {__VA_ARGS__};

/** Begins a class `name`, with copies of the variables that follow. Its body comes next. */
#define co_func(name, ...)                                                    \
  WEFT_EACH(WEFT_NAME_TYPE, name, ##__VA_ARGS__)                              \
  struct name : stCoClosure_t {                                               \
    name(WEFT_EACH(WEFT_PARAMETER, name, ##__VA_ARGS__) int = 0)              \
        : stCoClosure_t() WEFT_EACH(WEFT_INITIALISER, name, ##__VA_ARGS__) {} \
    WEFT_EACH(WEFT_COPY, name, ##__VA_ARGS__)                                 \
    void exec()

/** Ends what co_func began. */
#define co_func_end }

/// @cond
// A member hides the variable that it is named after, so the type gets a name beforehand.
#if __cplusplus >= 201103L
#define WEFT_NAME_TYPE(owner, variable) typedef decltype(variable) owner##_weft_##variable;
#else
#define WEFT_NAME_TYPE(owner, variable) typedef __typeof__(variable) owner##_weft_##variable;
#endif
#define WEFT_REFERENCE(owner, variable) owner##_weft_##variable& variable;
#define WEFT_COPY(owner, variable) owner##_weft_##variable variable;
#define WEFT_PARAMETER(owner, variable) owner##_weft_##variable &variable,
#define WEFT_INITIALISER(owner, variable) , variable(variable)

// f(owner, variable) for each variable. The more there are, the further they push the list of
// macros to the right.
#define WEFT_EACH(f, ...)                                                                         \
  WEFT_NINTH(__VA_ARGS__, WEFT_EACH7, WEFT_EACH6, WEFT_EACH5, WEFT_EACH4, WEFT_EACH3, WEFT_EACH2, \
             WEFT_EACH1, WEFT_EACH0, unused)                                                      \
  (f, __VA_ARGS__)
#define WEFT_NINTH(owner, a, b, c, d, e, f, g, chosen, ...) chosen
#define WEFT_EACH0(f, owner)
#define WEFT_EACH1(f, owner, last) f(owner, last)
#define WEFT_EACH2(f, owner, first, ...) f(owner, first) WEFT_EACH1(f, owner, __VA_ARGS__)
#define WEFT_EACH3(f, owner, first, ...) f(owner, first) WEFT_EACH2(f, owner, __VA_ARGS__)
#define WEFT_EACH4(f, owner, first, ...) f(owner, first) WEFT_EACH3(f, owner, __VA_ARGS__)
#define WEFT_EACH5(f, owner, first, ...) f(owner, first) WEFT_EACH4(f, owner, __VA_ARGS__)
#define WEFT_EACH6(f, owner, first, ...) f(owner, first) WEFT_EACH5(f, owner, __VA_ARGS__)
#define WEFT_EACH7(f, owner, first, ...) f(owner, first) WEFT_EACH6(f, owner, __VA_ARGS__)
/// @endcond
// NOLINTEND(modernize-*, bugprone-macro-parentheses)

#endif
