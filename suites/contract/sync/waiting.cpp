// Calls that must have done their work, or waited for their stream, when they return.

#include <array>
#include <vector>

#include "memqual/fixtures.hpp"
#include "support/twin_api.hpp"

namespace memqual {
namespace {

constexpr std::size_t kBytes = 1_MiB;
/// A call that waits sits this out, and one that wrongly does not is back long before.
constexpr Seconds kBriefly = 10ms;

constexpr const char* kDidNotWait = "the call returned while earlier work in its stream was still running";
constexpr const char* kCause = "The stack queues a call that CUDA defines as blocking, as some remoting layers do.";
constexpr const char* kRemedy =
    "Report it to the layer's vendor. Until it is fixed, programs must synchronize the stream after such a call.";

MEMQUAL_CHECK_VARIANTS(sync, pageable_h2d_waits, twin_apis(),
                       .claim = "A blocking upload of pageable memory starts only when its stream is idle.",
                       .source = "API synchronization behavior: Memcpy, Synchronous 1",
                       .needs = {Capability::mapped_host_memory}, .cause = kCause, .remedy = kRemedy) {
  // Small uploads are allowed to take a short cut.
  const DeviceBuffer target(16_MiB);
  std::vector<std::byte> source(target.size());
  const Pattern pattern = fresh_pattern();
  fill_on_host(source.data(), source.size(), pattern);
  const auto upload = [&] {
    return variant.cudaMemcpy(target.get(), source.data(), source.size(), cudaMemcpyHostToDevice);
  };
  // The gate must outlast the staging, or a stack that stages slowly would seem to have waited.
  const Seconds staging{host_seconds([&] { REQUIRE_CUDA(upload()); })};
  const StreamGate gate(nullptr, kBriefly + 4 * staging);
  fill_on_device(target.get(), target.size(), fresh_pattern());

  ASSERT_CUDA_OK(upload());

  EXPECT_FALSE(gate.holding()) << kDidNotWait;
  EXPECT_DATA(compare_on_device(target.get(), target.size(), pattern));
}

MEMQUAL_CHECK_VARIANTS(sync, pageable_h2d_staged, twin_apis(),
                       .claim = "Overwriting pageable memory right after its blocking upload does not affect the copy.",
                       .source = "API synchronization behavior: Memcpy, Synchronous 1",
                       .cause = "The stack reads the source after the call has returned, instead of staging it.",
                       .remedy = kRemedy) {
  for (const std::size_t bytes : {4_KiB, 256_KiB, 4_MiB}) {
    const DeviceBuffer target(bytes);
    std::vector<std::byte> source(bytes);
    const Pattern pattern = fresh_pattern();
    fill_on_host(source.data(), bytes, pattern);
    spin(2ms);

    ASSERT_CUDA_OK(variant.cudaMemcpy(target.get(), source.data(), bytes, cudaMemcpyHostToDevice));
    // From the end, which a copy that is still under way reads last.
    std::fill(source.rbegin(), source.rend(), std::byte{});

    EXPECT_DATA(compare_on_device(target.get(), bytes, pattern));
  }
}

MEMQUAL_CHECK_VARIANTS(sync, pinned_h2d_blocks, twin_apis(),
                       .claim = "When a blocking upload of pinned memory returns, any stream can read its result.",
                       .source = "API synchronization behavior: Memcpy, Synchronous 2",
                       .needs = {Capability::mapped_host_memory}, .cause = kCause, .remedy = kRemedy) {
  const DeviceBuffer target(kBytes);
  const PinnedBuffer source(kBytes);
  const Stream unordered(cudaStreamNonBlocking);
  const Pattern pattern = fresh_pattern();
  fill_on_host(source.get(), kBytes, pattern);
  const StreamGate gate(nullptr, kBriefly);

  ASSERT_CUDA_OK(variant.cudaMemcpy(target.get(), source.get(), kBytes, cudaMemcpyHostToDevice));

  EXPECT_FALSE(gate.holding()) << kDidNotWait;
  EXPECT_DATA(compare_on_device(target.get(), kBytes, pattern, unordered.get()));
}

/// A pageable and a pinned block of kBytes.
struct HostBlocks {
  struct Block {
    const char* kind;
    void* memory;
  };

  std::array<Block, 2> both() { return {{{"pageable", pageable.data()}, {"pinned", pinned.get()}}}; }

  std::vector<std::byte> pageable = std::vector<std::byte>(kBytes);
  PinnedBuffer pinned{kBytes};
};

MEMQUAL_CHECK_VARIANTS(sync, d2h_blocks, twin_apis(),
                       .claim = "When a blocking download returns, the host can read every byte of it.",
                       .source = "API synchronization behavior: Memcpy, Synchronous 3",
                       .needs = {Capability::mapped_host_memory}, .cause = kCause, .remedy = kRemedy) {
  const DeviceBuffer source(kBytes);
  HostBlocks targets;
  for (const auto& [kind, target] : targets.both()) {
    const Pattern pattern = fresh_pattern();
    const StreamGate gate(nullptr, kBriefly);
    fill_on_device(source.get(), kBytes, pattern);

    ASSERT_CUDA_OK(variant.cudaMemcpy(target, source.get(), kBytes, cudaMemcpyDeviceToHost));

    EXPECT_DATA(compare_on_host(target, kBytes, pattern)) << "into " << kind << " memory";
  }
}

MEMQUAL_CHECK_VARIANTS(sync, h2h_blocks, twin_apis(),
                       .claim = "A copy within host memory is done when the call returns, in its Async form too.",
                       .source = "API synchronization behavior: Memcpy, Synchronous 5 and Asynchronous 2",
                       .needs = {Capability::unified_addressing}, .cause = kCause, .remedy = kRemedy) {
  HostBlocks sources;
  HostBlocks targets;
  for (const auto& [from, source] : sources.both()) {
    for (const auto& [to, target] : targets.both()) {
      for (const bool async : {false, true}) {
        const Pattern pattern = fresh_pattern();
        fill_on_host(source, kBytes, pattern);
        spin(3ms);

        ASSERT_CUDA_OK(async ? variant.cudaMemcpyAsync(target, source, kBytes, cudaMemcpyHostToHost, nullptr)
                             : variant.cudaMemcpy(target, source, kBytes, cudaMemcpyHostToHost));

        EXPECT_DATA(compare_on_host(target, kBytes, pattern))
            << (async ? "Async" : "blocking") << " copy from " << from << " to " << to << " memory";
        REQUIRE_CUDA(cudaDeviceSynchronize());
      }
    }
  }
}

MEMQUAL_CHECK_VARIANTS(sync, memset_pinned_blocks, twin_apis(),
                       .claim = "When a blocking memset of pinned memory returns, the host can read the new bytes.",
                       .source = "API synchronization behavior: Memset; cudaMemset",
                       .needs = {Capability::unified_addressing, Capability::mapped_host_memory}, .cause = kCause,
                       .remedy = kRemedy) {
  constexpr std::uint8_t kValue = 0xa7;
  const std::vector<std::uint8_t> expected(kBytes, kValue);
  const PinnedBuffer target(kBytes);
  fill_on_host(target.get(), kBytes, fresh_pattern());
  const StreamGate gate(nullptr, kBriefly);

  ASSERT_CUDA_OK(variant.cudaMemset(target.get(), kValue, kBytes));

  EXPECT_DATA(compare_bytes(target.get(), expected.data(), kBytes));
}

MEMQUAL_CHECK(
    sync, memops_attribute,
    .claim = "With SYNC_MEMOPS set on its memory, a blocking copy within the device waits until it is done.",
    .source = "cuPointerSetAttribute", .needs = {Capability::mapped_host_memory},
    .cause = "The stack accepts the attribute and ignores it.",
    .remedy = "Do not use GPUDirect RDMA on this stack: a network card could read data that is not there yet.") {
  const DeviceBuffer source(4_MiB);
  const DeviceBuffer target(4_MiB);
  const Stream unordered(cudaStreamNonBlocking);
  const Pattern pattern = fresh_pattern();
  for (const void* memory : {source.get(), target.get()}) {
    const unsigned on = 1;
    ASSERT_CUDA_OK(driver::cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, address_of(memory)));
  }
  const StreamGate gate(nullptr, kBriefly);
  fill_on_device(source.get(), source.size(), pattern);

  ASSERT_CUDA_OK(driver::cuMemcpyDtoD(address_of(target.get()), address_of(source.get()), source.size()));

  EXPECT_FALSE(gate.holding()) << kDidNotWait;
  EXPECT_DATA(compare_on_device(target.get(), target.size(), pattern, unordered.get()));
}

MEMQUAL_CHECK_VARIANTS(
    sync, legacy_stream_orders, twin_apis(),
    .claim = "Copies in the legacy default stream take their turn with the work of blocking streams.",
    .source = "Stream synchronization behavior: Legacy default stream", .needs = {Capability::mapped_host_memory},
    .cause = "The stack treats the default stream as an ordinary one, or as one for each thread.",
    .remedy = "Report it to the layer's vendor. Ordering streams with events avoids it.") {
  const DeviceBuffer first(kBytes);
  const DeviceBuffer second(kBytes);
  const Stream blocking;
  std::vector<std::byte> downloaded(kBytes);
  const Pattern earlier = fresh_pattern();
  const Pattern later = fresh_pattern();

  StreamGate gate(blocking.get(), kBriefly);
  fill_on_device(first.get(), kBytes, earlier, blocking.get());
  ASSERT_CUDA_OK(variant.cudaMemcpy(downloaded.data(), first.get(), kBytes, cudaMemcpyDeviceToHost));
  ASSERT_DATA(compare_on_host(downloaded.data(), kBytes, earlier)) << "the copy overtook a blocking stream";

  gate.hold(nullptr, kBriefly);
  fill_on_device(first.get(), kBytes, later);
  ASSERT_CUDA_OK(variant.cudaMemcpy(second.get(), first.get(), kBytes, cudaMemcpyDeviceToDevice));
  EXPECT_DATA(compare_on_device(second.get(), kBytes, later, blocking.get())) << "a blocking stream overtook the copy";
}

}  // namespace
}  // namespace memqual
