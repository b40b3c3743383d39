#pragma once

// A module that holds one large variable, and stands for the libraries that a program links and never calls.

#include <cuda_runtime_api.h>

#include <cstddef>

namespace memqual::field {

inline constexpr std::size_t kUnusedModuleBytes = std::size_t{64} << 20;

/// Launches the module's kernel, which loads the module if it is not loaded yet, and writes `mark` to the variable.
cudaError_t use_module(unsigned char mark);
cudaError_t read_mark(unsigned char* mark);

}  // namespace memqual::field
