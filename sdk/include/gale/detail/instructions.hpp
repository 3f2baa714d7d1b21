// Compiles a hot loop twice, for any processor and for one with AVX2 and its companions, and picks at run
// time.
#pragma once

#include <cstddef>
#include <type_traits>

namespace gale::detail {

template <std::size_t Bytes>
using VectorSize = std::integral_constant<std::size_t, Bytes>;

template <class Work>
[[gnu::flatten, gnu::noinline]] void with_basic_instructions(Work& work) {
  work(VectorSize<16>());
}

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten, gnu::noinline]] void with_avx2(Work& work) {
  work(VectorSize<32>());
}

inline const bool has_avx2 =
    (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                               __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt"));
#endif

/// Calls `work(VectorSize)`, with all that it calls inlined.
template <class Work>
void with_best_instructions(Work work) {
#ifdef __x86_64__
  if (has_avx2) {
    with_avx2(work);
    return;
  }
#endif
  with_basic_instructions(work);
}

}  // namespace gale::detail
