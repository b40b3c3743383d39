#include "memqual/fixtures/launch.cuh"
#include "unused_module.hpp"

namespace memqual::field {

// Not initialized, so it takes no room in the program's file. Not in an unnamed namespace, where the compiler could
// drop a variable that nothing reads.
__device__ unsigned char unused_module_table[kUnusedModuleBytes];

namespace {

__global__ void mark_kernel(unsigned char mark) { unused_module_table[kUnusedModuleBytes - 1] = mark; }

}  // namespace

cudaError_t use_module(unsigned char mark) { return launch(mark_kernel, 1, 1, nullptr, mark); }

cudaError_t read_mark(unsigned char* mark) {
  return cudaMemcpyFromSymbol(mark, unused_module_table, 1, kUnusedModuleBytes - 1);
}

}  // namespace memqual::field
