#pragma once

#include <sched.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "memqual/fixtures/numa.hpp"

namespace memqual::benchmarks {

/// While it lives, keeps this thread on the GPU's NUMA node, and so puts the pages that it touches or pins there.
/// The runner does that for its workers, but a benchmark may be run without it.
class NearDevice {
 public:
  /// Does nothing if the thread may use none of `cores`.
  explicit NearDevice(const std::vector<std::int64_t>& cores = cores_near_device(0));
  NearDevice(const NearDevice&) = delete;
  NearDevice& operator=(const NearDevice&) = delete;
  ~NearDevice();

 private:
  std::optional<cpu_set_t> before_;
};

}  // namespace memqual::benchmarks
