// How much host memory can be pinned, and whether the machine gets it back.

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "memqual/fixtures.hpp"

namespace memqual::field {
namespace {

const Parameter kPinned{"field.pinned_bytes", "The block that must be pinned.", 1280 << 20, 4LL << 30, 1 << 20};
// Where the defect is present, each cycle loses its block until the next reboot, so `soak` takes no more.
const Parameter kCycled{"field.cycled_bytes", "The block of each of nine cycles.", 128 << 20, 128 << 20, 32 << 20};

MEMQUAL_CHECK(field, pinned_capacity, .claim = "Over a gigabyte can be pinned where the host has the memory to spare.",
              .source = "https://github.com/microsoft/WSL/issues/14078", .basis = Basis::observed,
              .parameters = {kPinned}, .cause = "The platform has a ceiling on pinned memory, as WSL does.",
              .remedy = "Stage transfers through a small pinned buffer, or use pageable memory.") {
  const std::size_t wanted = parameter(kPinned);
  need_host_memory(wanted);
  Owner<void*, cudaFreeHost> block;

  std::size_t bytes = wanted;
  cudaError_t status = cudaHostAlloc(block.out(), bytes, cudaHostAllocDefault);
  EXPECT_CUDA_OK(status) << "from cudaHostAlloc of " << wanted << " bytes";
  while (status == cudaErrorMemoryAllocation && bytes > 1_MiB) {
    bytes -= bytes / 4;
    status = cudaHostAlloc(block.out(), bytes, cudaHostAllocDefault);
  }

  if (unsigned flags = 0; status == cudaSuccess) {
    EXPECT_CUDA_OK(cudaHostGetFlags(&flags, static_cast<std::byte*>(block.get()) + bytes - 1))
        << "the block's end is not pinned";
  }
  record(memory("pinned", {status == cudaSuccess ? static_cast<double>(bytes) : 0}).better(Better::higher));
}

/// Of the whole machine: pages that the kernel has lost belong to no process and to no cgroup.
double available_ram() {
  std::ifstream file("/proc/meminfo");
  double kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == "MemAvailable:" && file >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  skip_check("/proc/meminfo does not say how much memory is available");
}

// Only in `soak`, since every other program on the machine moves this figure.
MEMQUAL_CHECK(field, pinned_ram_returns, .claim = "The machine gets back the RAM of pinned memory that is freed.",
              .source = "https://github.com/ggml-org/llama.cpp/issues/10050", .basis = Basis::budget,
              .profile = Profile::soak, .parameters = {kCycled}, .thresholds = {"field.ram_lost"},
              .cause = "The kernel or the driver never lets go of pages that were pinned, as early Linux 6.11 did.",
              .remedy = "Try another kernel release. Only a reboot recovers what is lost.") {
  constexpr std::size_t kCycles = 9;
  const std::size_t bytes = parameter(kCycled);
  need_host_memory(kCycles * bytes);
  const double percent = 100 / static_cast<double>(bytes);
  std::vector<double> held;
  std::vector<double> lost;

  while (lost.size() < kCycles) {
    const double before = available_ram();
    PinnedBuffer block(bytes);
    std::memset(block.get(), 1, bytes);
    held.push_back((before - available_ram()) * percent);
    block.reset();
    lost.push_back((before - available_ram()) * percent);
  }

  record(percentage("held_at_most", {std::ranges::max(held)}));
  if (std::ranges::max(held) < 50) {
    skip_check("/proc/meminfo did not show a pinned block; try a larger field.cycled_bytes");
  }
  record(percentage("lost_each_cycle", median_estimate(lost)).at_most("field.ram_lost", Noise::none));
}

}  // namespace
}  // namespace memqual::field
