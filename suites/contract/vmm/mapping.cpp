// Reserving addresses, mapping memory to them and giving access.

#include <vector>

#include "vmm/common.hpp"

namespace memqual::vmm_checks {
namespace {

constexpr const char* kCause = "The stack's record of reservations, mappings or access rights is wrong.";

unsigned long long access_at(CUdeviceptr address) {
  const CUmemLocation device = device_access().location;
  unsigned long long flags = ~0ULL;
  EXPECT_CUDA_OK(driver::cuMemGetAccess(&flags, &device, address));
  return flags;
}

CUresult set_access(const AddressRange& range, CUmemAccess_flags flags) {
  const CUmemAccessDesc access = device_access(flags);
  return driver::cuMemSetAccess(range.address(), range.size(), &access, 1);
}

MEMQUAL_CHECK(vmm, reserve_alignment, .claim = "Reserved ranges have the alignment that was asked, and do not overlap.",
              .source = "cuMemAddressReserve", .needs = {Capability::virtual_memory}, .cause = kCause,
              .remedy = kRemedy) {
  // An odd size, so that one range after another is not aligned by luck.
  const std::size_t size = 3 * granularity();
  std::vector<Reservation> ranges;
  for (std::size_t alignment = granularity(); alignment <= 4_GiB; alignment *= 2) {
    Reservation range(size, alignment);

    EXPECT_EQ(range.address() % alignment, 0U) << range.get() << " for an alignment of " << alignment;
    for (const Reservation& earlier : ranges) {
      EXPECT_TRUE(range.address() >= earlier.address() + size || earlier.address() >= range.address() + size)
          << size << " bytes at " << range.get() << " and at " << earlier.get();
    }
    ranges.push_back(std::move(range));
  }
}

MEMQUAL_CHECK(vmm, address_free_returns, .claim = "Freed address ranges can be reserved again without end.",
              .source = "cuMemAddressFree", .needs = {Capability::virtual_memory},
              .cause = "Freeing a reservation does not give its addresses back.", .remedy = kRemedy) {
  constexpr std::size_t kRange = 1024_GiB;
  // More in all than the 128 TiB that a process has on x86-64, or the 256 TiB on AArch64.
  constexpr int kRounds = 300;
  for (int round = 0; round < kRounds; ++round) {
    CUdeviceptr address = 0;
    const CUresult status = driver::cuMemAddressReserve(&address, kRange, 0, 0, 0);
    if (round == 0 && (status == CUDA_ERROR_OUT_OF_MEMORY || status == CUDA_ERROR_INVALID_VALUE)) {
      skip_check("this process cannot reserve 1 TiB of addresses: " + describe(status));
    }
    ASSERT_CUDA_OK(status) << "from cuMemAddressReserve, in round " << round;
    ASSERT_CUDA_OK(driver::cuMemAddressFree(address, kRange));
  }
}

MEMQUAL_CHECK(vmm, map_roundtrip,
              .claim = "Kernels and copies can use memory that is created, mapped and opened to them.",
              .source = "cuMemCreate, cuMemMap, cuMemSetAccess", .needs = {Capability::virtual_memory}, .cause = kCause,
              .remedy = kRemedy) {
  const CUmemAllocationProp properties = device_memory_properties();
  std::size_t size = 0;
  ASSERT_CUDA_OK(driver::cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  ASSERT_GT(size, 0U);
  const Reservation range(size);
  PhysicalMemory physical;
  ASSERT_CUDA_OK(driver::cuMemCreate(physical.out(), size, &properties, 0));
  ASSERT_CUDA_OK(driver::cuMemMap(range.address(), size, 0, physical.get(), 0));
  ASSERT_CUDA_OK(set_access(range, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));

  std::vector<std::byte> host(size);
  const Pattern uploaded = fresh_pattern();
  fill_on_host(host.data(), size, uploaded);
  ASSERT_CUDA_OK(driver::cuMemcpyHtoD(range.address(), host.data(), size));
  EXPECT_DATA(compare_on_device(range.get(), size, uploaded));
  const Pattern computed = written(range.get(), size);
  EXPECT_CUDA_OK(driver::cuMemcpyDtoH(host.data(), range.address(), size));
  EXPECT_DATA(compare_on_host(host.data(), size, computed));

  EXPECT_CUDA_OK(driver::cuMemUnmap(range.address(), size));
}

MEMQUAL_CHECK(vmm, grows_in_place,
              .claim = "Mapping more memory behind a buffer makes one longer buffer and keeps what it held.",
              .source = "cuMemMap, cuMemSetAccess", .needs = {Capability::virtual_memory}, .cause = kCause,
              .remedy = kRemedy) {
  const std::size_t part = granularity();
  const Reservation range(3 * part);
  const PhysicalMemory first(part);
  const PhysicalMemory second(2 * part);
  const Mapping head(range.address(), part, first.get());
  const Pattern pattern = written(head.get(), part);

  const Mapping tail(range.address() + part, 2 * part, second.get());
  fill_on_device(tail.get(), tail.size(), pattern.from(part));

  EXPECT_DATA(compare_on_device(range.get(), range.size(), pattern));
  std::vector<std::byte> host(range.size());
  ASSERT_CUDA_OK(driver::cuMemcpyDtoH(host.data(), range.address(), range.size()));
  EXPECT_DATA(compare_on_host(host.data(), host.size(), pattern)) << "in one copy across both mappings";
}

MEMQUAL_CHECK(vmm, no_access_by_default,
              .claim = "A new mapping allows no access, even where an earlier one at its address did.",
              .source = "cuMemMap, cuMemUnmap", .needs = {Capability::virtual_memory}, .cause = kCause,
              .remedy = kRemedy) {
  const Reservation range(granularity());
  const PhysicalMemory physical(range.size());
  for (const char* which : {"the first mapping", "the second mapping"}) {
    const Mapping mapping(range.address(), range.size(), physical.get(), CU_MEM_ACCESS_FLAGS_PROT_NONE);

    EXPECT_EQ(access_at(mapping.address()), CU_MEM_ACCESS_FLAGS_PROT_NONE) << which;

    ASSERT_CUDA_OK(set_access(mapping, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
    EXPECT_EQ(access_at(mapping.address()), CU_MEM_ACCESS_FLAGS_PROT_READWRITE) << which;
  }
}

MEMQUAL_CHECK(vmm, access_readback, .claim = "Each mapping reports the access rights that it was last given.",
              .source = "cuMemSetAccess, cuMemGetAccess", .needs = {Capability::virtual_memory}, .cause = kCause,
              .remedy = kRemedy) {
  const std::size_t part = granularity();
  const Reservation range(2 * part);
  const PhysicalMemory first(part);
  const PhysicalMemory second(part);
  const Mapping changed(range.address(), part, first.get());
  const Mapping neighbour(range.address() + part, part, second.get());
  for (const CUmemAccess_flags flags : {CU_MEM_ACCESS_FLAGS_PROT_READ, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}) {
    ASSERT_CUDA_OK(set_access(changed, flags));

    EXPECT_EQ(access_at(changed.address()), flags);
    EXPECT_EQ(access_at(neighbour.address()), CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  }
}

MEMQUAL_CHECK(vmm, read_only_enforced,
              .claim = "A kernel can read a read-only mapping, and faults when it writes there.",
              .source = "cuMemSetAccess, CUmemAccess_flags", .needs = {Capability::virtual_memory},
              .hazards = {Hazard::faults_gpu}, .cause = "The stack maps everything for writing.",
              .remedy = "Do not rely on read-only mappings to protect shared data, and report it to the vendor.") {
  const VmmBuffer buffer(granularity());
  const Pattern pattern = written(buffer.get(), buffer.size());
  ASSERT_CUDA_OK(set_access(buffer.mapping, CU_MEM_ACCESS_FLAGS_PROT_READ));
  ASSERT_DATA(compare_on_device(buffer.get(), buffer.size(), pattern));

  fill_on_device(buffer.get(), sizeof(std::uint64_t), fresh_pattern());

  EXPECT_CUDA_REFUSED(cudaDeviceSynchronize());
}

MEMQUAL_CHECK(vmm, no_double_map, .claim = "Mapping over an existing mapping is refused and leaves it as it was.",
              .source = "cuMemMap", .needs = {Capability::virtual_memory}, .cause = kCause, .remedy = kRemedy) {
  const VmmBuffer buffer(granularity());
  const PhysicalMemory other(buffer.size());
  const Pattern pattern = written(buffer.get(), buffer.size());

  ASSERT_NE(driver::cuMemMap(buffer.mapping.address(), buffer.size(), 0, other.get(), 0), CUDA_SUCCESS);

  EXPECT_DATA(compare_on_device(buffer.get(), buffer.size(), pattern));
}

MEMQUAL_CHECK(vmm, no_partial_unmap, .claim = "Unmapping half of a mapping is refused and leaves it as it was.",
              .source = "cuMemUnmap", .needs = {Capability::virtual_memory}, .cause = kCause, .remedy = kRemedy) {
  const std::size_t half = granularity();
  const VmmBuffer buffer(2 * half);
  const Pattern pattern = written(buffer.get(), buffer.size());

  ASSERT_NE(driver::cuMemUnmap(buffer.mapping.address(), half), CUDA_SUCCESS) << "for the first half";
  ASSERT_NE(driver::cuMemUnmap(buffer.mapping.address() + half, half), CUDA_SUCCESS) << "for the second half";

  EXPECT_DATA(compare_on_device(buffer.get(), buffer.size(), pattern));
}

MEMQUAL_CHECK(vmm, alias,
              .claim = "What one kernel writes through a mapping, the next reads through another of that memory.",
              .source = "CUDA Programming Guide: Virtual Aliasing Support", .needs = {Capability::virtual_memory},
              .cause = "The stack backs each mapping with memory of its own, or caches by virtual address.",
              .remedy = kRemedy) {
  const VmmBuffer buffer(granularity());
  const Reservation range(buffer.size());
  const Mapping alias(range.address(), range.size(), buffer.physical.get());
  for (const auto& [writer, reader] : {std::pair{buffer.get(), alias.get()}, std::pair{alias.get(), buffer.get()}}) {
    const Pattern pattern = fresh_pattern();

    fill_on_device(writer, buffer.size(), pattern);

    EXPECT_DATA(compare_on_device(reader, buffer.size(), pattern));
  }
}

}  // namespace
}  // namespace memqual::vmm_checks
