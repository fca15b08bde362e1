/* `heddle cc` has gcc include this in every file, in any dialect. gcc expands its own forms of mem*
 * in line, with no hooks, if it knows the size. So they become calls, but for copies that it turns
 * into assignments. */
#if !defined __ASSEMBLER__ && !defined HEDDLE_BUILTINS_
#define HEDDLE_BUILTINS_
#pragma GCC system_header

#if defined __cplusplus && __cplusplus >= 201103
#define HEDDLE_CONSTEXPR_ constexpr
#define HEDDLE_IS_CONSTANT_ __builtin_is_constant_evaluated()
#else
#define HEDDLE_CONSTEXPR_
#define HEDDLE_IS_CONSTANT_ 0
#endif

#define HEDDLE_BUILTIN_(result, name, first, second, may_expand)                                   \
    extern result __heddle_call_##name(first, second, __SIZE_TYPE__) __asm__(#name)                \
        __attribute__((__nothrow__));                                                              \
    extern __inline __attribute__((__always_inline__, __gnu_inline__, __artificial__))             \
    HEDDLE_CONSTEXPR_ result __heddle_##name(first __a, second __b, __SIZE_TYPE__ __size) {        \
        return HEDDLE_IS_CONSTANT_ || (may_expand) ? __builtin_##name(__a, __b, __size)            \
                                                   : __heddle_call_##name(__a, __b, __size);       \
    }

#define HEDDLE_IS_WORD_ (__builtin_constant_p(__size) && __size <= 8 && !(__size & (__size - 1)))

HEDDLE_BUILTIN_(void *, memcpy, void *, const void *, HEDDLE_IS_WORD_)
HEDDLE_BUILTIN_(void *, memmove, void *, const void *, HEDDLE_IS_WORD_)
HEDDLE_BUILTIN_(void *, memset, void *, int, 0)
HEDDLE_BUILTIN_(int, memcmp, const void *, const void *, 0)

#define __builtin_memcpy(...) __heddle_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) __heddle_memmove(__VA_ARGS__)
#define __builtin_memset(...) __heddle_memset(__VA_ARGS__)
#define __builtin_memcmp(...) __heddle_memcmp(__VA_ARGS__)
#endif
