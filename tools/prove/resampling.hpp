#pragma once

// How often the drift judge is wrong, estimated from the series of recorded healthy runs.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "memqual/reports/drift.hpp"
#include "memqual/reports/run.hpp"

namespace memqual {

/// The levels of one timed loop, and the thresholds that they were held to.
struct RecordedLoop {
  std::string id;
  LoopLevels levels;
  std::string threshold;
  std::string raw_threshold;
};

/// Every attempt of every check that has a drift budget.
std::vector<RecordedLoop> recorded_loops(const Run& run);

/// How single attempts came out. Confirmation in a fresh process, which a real run adds, is left out.
struct AlarmCounts {
  std::size_t series{};
  std::size_t missed{};
  std::size_t unclear{};
};

/// Judges `series` new series, each strung together from stretches of one recorded loop that are a tenth of it long.
AlarmCounts count_false_alarms(const std::vector<RecordedLoop>& loops, std::size_t series, std::uint64_t seed);

/// The share of runs that end in `fail` when the operation alone grows by `percent`. Each recorded loop
/// is the first attempt of one run, and the loops after it are its further attempts. A step comes half way.
double share_caught(const std::vector<RecordedLoop>& loops, Shape shape, double percent);

/// The least growth, in steps of 0.5% up to 100%, that is caught nine times in ten; infinite if none is.
double smallest_growth_caught(const std::vector<RecordedLoop>& loops, Shape shape);

}  // namespace memqual
