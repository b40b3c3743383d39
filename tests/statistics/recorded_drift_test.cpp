// The drift judge on the loops of real healthy runs, which played no part in tuning it.

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "resampling.hpp"

namespace memqual {
namespace {

std::vector<RecordedLoop> healthy_loops(const std::string& id_start = "") {
  std::vector<RecordedLoop> loops;
  std::ifstream file(MEMQUAL_SOURCE_DIR "/tests/statistics/healthy_loops.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#') || !line.starts_with(id_start)) {
      continue;
    }
    std::istringstream words(line);
    RecordedLoop& loop = loops.emplace_back();
    words >> loop.id >> loop.threshold >> loop.raw_threshold;
    for (std::vector<double>* levels : {&loop.levels.operation, &loop.levels.control, &loop.levels.cpu}) {
      levels->resize(kDriftLevels);
      std::ranges::for_each(*levels, [&](double& level) { words >> level; });
    }
    EXPECT_TRUE(words.eof() && !words.fail()) << loop.id;
  }
  return loops;
}

TEST(RecordedDrift, RaisesAFalseAlarmOnFewerThanOneResampledSeriesInAThousand) {
  const std::vector<RecordedLoop> loops = healthy_loops();
  ASSERT_EQ(loops.size(), 80U);

  const AlarmCounts alarms = count_false_alarms(loops, 10'000, 1);

  EXPECT_EQ(alarms.series, 10'000U);
  EXPECT_LT(alarms.missed, 10U);
  EXPECT_LT(alarms.unclear, 100U) << "inconclusive is no place to hide false alarms";
}

TEST(RecordedDrift, CatchesTenPercentInTheLongLoopNineTimesInTen) {
  const std::vector<RecordedLoop> loops = healthy_loops("copy_drift.flat/device_to_device ");
  ASSERT_EQ(loops.size(), 10U);

  EXPECT_LE(smallest_growth_caught(loops, Shape::ramp), 10);
  EXPECT_LE(smallest_growth_caught(loops, Shape::step), 10);
}

TEST(RecordedDrift, CatchesAQuarterInEveryLoop) {
  EXPECT_EQ(share_caught(healthy_loops(), Shape::ramp, 25), 1);
  EXPECT_EQ(share_caught(healthy_loops(), Shape::step, 25), 1);
}

}  // namespace
}  // namespace memqual
