#include "memqual/fixtures/launch.cuh"
#include "memqual/fixtures/pattern_bytes.hpp"
#include "support/heap_kernels.hpp"

namespace memqual {
namespace {

using Word = unsigned long long;

__global__ void use_temporaries_kernel(Temporary kind, std::size_t bytes, std::byte* scratch, HeapTally* tally) {
  void* const array = kind == Temporary::from_scratch ? scratch + threadIdx.x * bytes : malloc(bytes);
  const bool usable = array != nullptr || kind == Temporary::leaked_untested;
  auto* const words = static_cast<volatile Word*>(array);
  const std::size_t count = usable ? bytes / sizeof(Word) : 0;
  const Pattern pattern{scramble(threadIdx.x)};

  for (std::size_t index = 0; index < count; ++index) {
    words[index] = pattern.word(index * sizeof(Word));
  }
  // All threads have written before any reads, so arrays that overlap show.
  __syncthreads();
  bool damaged = false;
  for (std::size_t index = 0; index < count; ++index) {
    damaged |= words[index] != pattern.word(index * sizeof(Word));
  }
  __syncthreads();

  atomicAdd(!usable ? &tally->nulls : damaged ? &tally->damaged : &tally->used, 1ULL);
  if (kind == Temporary::freed) {
    free(array);
  } else if (kind == Temporary::leaked && usable) {
    words[0] = atomicExch(reinterpret_cast<Word*>(&tally->last_leaked), reinterpret_cast<Word>(array));
  }
}

__global__ void free_leaked_kernel(HeapTally* tally) {
  // Each pass takes one array a thread off the list, since one thread alone frees slowly.
  __shared__ void* taken[kHeapThreads];
  // An allocator that gave out a block twice has made the list a ring.
  Word passes = tally->used / kHeapThreads + 1;
  do {
    __syncthreads();
    if (threadIdx.x == 0) {
      for (void*& array : taken) {
        array = tally->last_leaked;
        tally->last_leaked = array != nullptr ? *static_cast<void**>(array) : nullptr;
      }
    }
    __syncthreads();
    free(taken[threadIdx.x]);
  } while (taken[kHeapThreads - 1] != nullptr && --passes > 0);
}

}  // namespace

cudaError_t preload_heap_kernels() { return preload(use_temporaries_kernel, free_leaked_kernel); }

cudaError_t use_temporaries(Temporary kind, std::size_t bytes, void* scratch, HeapTally* tally) {
  return launch(use_temporaries_kernel, 1, unsigned{kHeapThreads}, nullptr, kind, bytes,
                static_cast<std::byte*>(scratch), tally);
}

cudaError_t free_leaked(HeapTally* tally) {
  return launch(free_leaked_kernel, 1, unsigned{kHeapThreads}, nullptr, tally);
}

}  // namespace memqual
