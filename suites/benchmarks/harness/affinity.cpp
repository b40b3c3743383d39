#include "harness/affinity.hpp"

namespace memqual::benchmarks {

NearDevice::NearDevice(const std::vector<std::int64_t>& cores) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return;
  }
  cpu_set_t near;
  CPU_ZERO(&near);
  for (const std::int64_t core : cores) {
    CPU_SET(static_cast<std::size_t>(core), &near);
  }
  CPU_AND(&near, &near, &allowed);
  if (CPU_COUNT(&near) > 0 && sched_setaffinity(0, sizeof near, &near) == 0) {
    before_ = allowed;
  }
}

NearDevice::~NearDevice() {
  if (before_) {
    sched_setaffinity(0, sizeof *before_, &*before_);
  }
}

}  // namespace memqual::benchmarks
