#include <vector>

#include "heap/blocks.hpp"
#include "memqual/fixtures.hpp"

namespace memqual {
namespace {

constexpr const char* kAllocation = "CUDA Programming Guide: Dynamic Global Memory Allocation and Operations";
constexpr const char* kHeapSize = "CUDA Programming Guide: Heap Memory Allocation";
constexpr const char* kCause =
    "The driver's in-kernel allocator is faulty, or another implementation stands in for it.";
constexpr const char* kSizeCause = "The stack ignores, caps or replaces the heap limit, as a layer with a quota may.";
constexpr const char* kRemedy =
    "Report it to the vendor. Kernels that get scratch memory from the host are unaffected.";

std::size_t heap_size() { return device_limit(cudaLimitMallocHeapSize); }

/// Writes every block with a kernel of its own before it reads any, so that overlapping blocks show.
void expect_usable(const std::vector<HeapBlock>& blocks, void (*meanwhile)() = [] {}) {
  std::vector<Pattern> patterns;
  for (const HeapBlock& block : blocks) {
    patterns.push_back(fresh_pattern());
    fill_on_device(block.address, block.size, patterns.back());
  }
  meanwhile();
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    ASSERT_DATA(compare_on_device(blocks[index].address, blocks[index].size, patterns[index])) << "block " << index;
  }
}

MEMQUAL_CHECK(heap, default_size, .claim = "The in-kernel heap has eight megabytes unless the program sets its size.",
              .source = kHeapSize, .cause = kSizeCause,
              .remedy = "Set cudaLimitMallocHeapSize before the first launch.") {
  // The guide does not say which kind of megabyte.
  EXPECT_GE(heap_size(), 8'000'000U);
  EXPECT_LE(heap_size(), 8_MiB);

  const HeapBlocks quarter(32, 64_KiB);
  EXPECT_EQ(quarter.refused(), 0U) << "of 32 blocks of 64 KiB";
}

MEMQUAL_CHECK(heap, granted_size, .claim = "A larger heap that is set before its first use is really there.",
              .source = kHeapSize, .process = Process::own, .cause = kSizeCause, .remedy = kRemedy) {
  constexpr std::size_t kAsked = 128_MiB;
  need_memory(2 * kAsked);

  ASSERT_CUDA_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, kAsked));

  EXPECT_GE(heap_size(), kAsked);
  // The allocator keeps a share for itself, so the whole heap is never to be had.
  const HeapBlocks blocks(72, 1_MiB);
  EXPECT_EQ(blocks.refused(), 0U) << "of 72 blocks of 1 MiB";
  expect_usable(blocks.granted());
}

MEMQUAL_CHECK(heap, aligned_16, .claim = "Every block from in-kernel malloc starts on a 16-byte boundary.",
              .source = kAllocation, .cause = kCause, .remedy = kRemedy) {
  std::vector<HeapBlock> wanted;
  for (std::size_t size = 1; size <= 300; ++size) {
    wanted.push_back({.size = size});
  }
  for (const std::size_t size : {1_KiB + 1, 4_KiB - 1, 16_KiB + 7, 64_KiB + 9}) {
    wanted.push_back({.size = size});
  }

  const HeapBlocks blocks(wanted);

  EXPECT_EQ(blocks.refused(), 0U);
  for (const HeapBlock& block : blocks.granted()) {
    ASSERT_EQ(address_of(block.address) % 16, 0U) << block.size << " bytes at " << block.address;
  }
}

MEMQUAL_CHECK(heap, aligned_request,
              .claim = "A block from __nv_aligned_device_malloc has the alignment that was asked.",
              .source = kAllocation, .cause = kCause, .remedy = kRemedy) {
  std::vector<HeapBlock> wanted;
  for (std::size_t alignment = 32; alignment <= 4096; alignment *= 2) {
    for (const std::size_t size : {std::size_t{1}, alignment, 3 * alignment + 5}) {
      wanted.push_back({.size = size, .alignment = alignment});
    }
  }

  const HeapBlocks blocks(wanted);

  ASSERT_LT(blocks.refused(), wanted.size()) << "an empty heap granted no aligned block at all";
  for (const HeapBlock& block : blocks.granted()) {
    ASSERT_EQ(address_of(block.address) % block.alignment, 0U)
        << block.size << " bytes aligned to " << block.alignment << " at " << block.address;
  }
  expect_usable(blocks.granted());
}

MEMQUAL_CHECK(heap, exhaustion_null,
              .claim = "In-kernel malloc gives null when the heap is too small, and nothing else.", .source = kHeapSize,
              .cause = kSizeCause,
              .remedy = "A leak in a kernel can take all device memory on this stack. Report it to the vendor.") {
  const std::size_t heap = heap_size();
  EXPECT_EQ(HeapBlocks(1, 16 * heap).refused(), 1U) << "one block of 16 times the heap's " << heap << " bytes";
  {
    const HeapBlocks blocks(128, heap / 32);
    // A quarter more is let off, since the heap may be rounded up to pages.
    EXPECT_LE(blocks.granted().size(), 40U) << "blocks of a 32nd of the heap's " << heap << " bytes were granted";
    EXPECT_LT(blocks.refused(), 128U) << "an empty heap granted no block of " << heap / 32 << " bytes";
    expect_usable(blocks.granted());
  }
  EXPECT_EQ(HeapBlocks(1, 1_KiB).refused(), 0U) << "after everything was freed";
}

MEMQUAL_CHECK(heap, free_null, .claim = "Freeing a null pointer in a kernel leaves the kernel and the heap unharmed.",
              .source = kAllocation, .cause = kCause, .remedy = kRemedy) {
  const HeapBlocks live(8, 1_KiB);
  ASSERT_EQ(live.refused(), 0U);

  expect_usable(live.granted(), [] {
    constexpr std::size_t kCount = 64;
    std::vector<HeapBlock> nulls(kCount);
    const DeviceBuffer table(kCount * sizeof(HeapBlock));
    REQUIRE_CUDA(cudaMemcpy(table.get(), nulls.data(), table.size(), cudaMemcpyHostToDevice));
    REQUIRE_CUDA(heap_kernels::release(table.as<HeapBlock>(), kCount));
    ASSERT_CUDA_OK(cudaMemcpy(nulls.data(), table.get(), table.size(), cudaMemcpyDeviceToHost));
    for (const HeapBlock& block : nulls) {
      ASSERT_TRUE(block.state == HeapBlock::State::freed) << "a thread did not come back from free";
    }
  });
}

MEMQUAL_CHECK(heap, outlives_kernel,
              .claim = "A heap block keeps its contents for later kernels, while other blocks come and go.",
              .source = kAllocation, .cause = kCause, .remedy = kRemedy) {
  constexpr std::size_t kCount = 32;
  constexpr std::size_t kSize = 3000;
  const HeapBlocks live(kCount, kSize);
  ASSERT_EQ(live.refused(), 0U);

  expect_usable(live.granted(), [] {
    const HeapBlocks others(kCount, kSize);
    expect_usable(others.granted());
  });
}

MEMQUAL_CHECK(heap, free_by_other_thread,
              .claim = "A block that another thread of a later kernel frees goes back to the heap.",
              .source = kAllocation, .cause = kCause, .remedy = kRemedy) {
  // Each round takes an eighth of the heap, so without the frees it would run out four times over.
  const std::size_t size = heap_size() / 256;
  for (int round = 0; round < 32; ++round) {
    ASSERT_EQ(HeapBlocks(32, size).refused(), 0U) << "in round " << round;
  }
}

}  // namespace
}  // namespace memqual
