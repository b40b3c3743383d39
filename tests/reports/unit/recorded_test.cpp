// The runs that were recorded on real GPUs. One that carries a fault says so in its `fault`.

#include <algorithm>
#include <filesystem>

#include "helpers.hpp"
#include "memqual/reports/compare.hpp"
#include "memqual/reports/judge.hpp"
#include "memqual/reports/storage.hpp"
#include "memqual/reports/summary.hpp"
#include "memqual/reports/writers.hpp"

namespace memqual {
namespace {

namespace fs = std::filesystem;

struct Recording {
  fs::path file;
  Results run;
};

class Recorded : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* folder : {"reports/baselines", "tests/reports/recorded"}) {
      std::error_code absent;
      for (const fs::directory_entry& file : fs::directory_iterator{fs::path{MEMQUAL_SOURCE_DIR} / folder, absent}) {
        if (file.path().extension() == ".json") {
          all_.push_back({file, load_run(file)});
        }
      }
    }
    ASSERT_FALSE(all_.empty());
  }

  /// The other healthy runs of the same GPU model, profile, selection and exclusions.
  std::vector<const Recording*> healthy_peers_of(const Recording& one) const {
    std::vector<const Recording*> peers;
    for (const Recording& other : all_) {
      if (&other != &one && other.run.fault.empty() && other.run.stack.gpu == one.run.stack.gpu &&
          other.run.profile == one.run.profile && other.run.patterns == one.run.patterns &&
          other.run.excluded_hazards == one.run.excluded_hazards) {
        peers.push_back(&other);
      }
    }
    return peers;
  }

  std::vector<Recording> all_;
};

TEST_F(Recorded, EveryPairOfHealthyRunsHasNoRegression) {
  std::size_t most_peers = 0;
  for (const Recording& candidate : all_) {
    if (candidate.run.fault.empty()) {
      most_peers = std::max(most_peers, healthy_peers_of(candidate).size());
      for (const Recording* base : healthy_peers_of(candidate)) {
        const RunComparison comparison = compare_runs(base->run, candidate.run);
        EXPECT_EQ(count_regressions(comparison), 0U) << base->file << candidate.file << write_text(comparison);
      }
    }
  }
  EXPECT_GE(most_peers, 2U);
}

TEST_F(Recorded, ALossOfBandwidthIsARegression) {
  const auto lost_bandwidth = [](const MeasurementChange& change) {
    return change.change == Change::worse && change.base->unit == "GB/s";
  };
  std::size_t compared = 0;
  for (const Recording& faulty : all_) {
    if (faulty.run.fault.find("bandwidth") != std::string::npos) {
      for (const Recording* base : healthy_peers_of(faulty)) {
        const RunComparison comparison = compare_runs(base->run, faulty.run);
        EXPECT_TRUE(std::ranges::any_of(comparison.measurements, lost_bandwidth)) << write_text(comparison);
        ++compared;
      }
    }
  }
  EXPECT_GE(compared, 6U);
}

TEST_F(Recorded, TheStoredEvidenceGivesTheStoredVerdict) {
  for (const auto& [file, run] : all_) {
    for (const CheckResult& stored : run.checks) {
      CheckResult again = stored;
      judge(again, run.thresholds);
      EXPECT_TRUE(again.verdict == stored.verdict || stored.verdict == Verdict::waived)
          << file << " " << stored.declaration.id;
    }
  }
}

TEST_F(Recorded, ARunAndItsPageStaySmall) {
  for (const auto& [file, run] : all_) {
    if (run.profile != Profile::soak) {
      EXPECT_LT(to_results_json(run).size(), 500'000U) << file;
      EXPECT_LT(write_html(run).size(), 2'000'000U) << file;
    }
  }
}

TEST_F(Recorded, ThePageOfAWholeProfileHasEveryPlot) {
  for (const auto& [file, run] : all_) {
    const std::string page = write_html(run);
    for (const char* words :
         {"Latency of a copy, round by round", "allowed: growth of at most", "knee: ", "Timeline: the copy absorbs",
          "Timeline: a synchronize", "stack limit raised, reads", "printf limit set to 0, reads",
          "the first kernel that uses that heap", "against the number of pointers", "first null: "}) {
      EXPECT_TRUE(!run.patterns.empty() || page.find(words) != std::string::npos) << file << " lacks " << words;
    }
    const bool has_curves = run.patterns.empty() && run.profile != Profile::quick;
    EXPECT_TRUE(!has_curves || page.find("<figcaption>host to device<") != std::string::npos) << file;
  }
}

TEST_F(Recorded, ADriftPlotLeavesOutTheCpuAndDoesNotNeedIt) {
  Results run = load_run(fs::path{MEMQUAL_SOURCE_DIR} / "reports/baselines/quick.json");
  std::erase_if(run.checks, [](const CheckResult& check) { return check.declaration.id != "heap_leak.balanced"; });
  ASSERT_EQ(run.checks.size(), 1U);
  const std::string page = write_html(run);
  const std::size_t start = page.find("Launch time when every block is freed");
  const std::string plot = page.substr(start, page.find("</figure>", start) - start);
  EXPECT_THAT(plot, testing::HasSubstr("control</"));
  EXPECT_THAT(plot, testing::Not(testing::HasSubstr("cpu</")));
  EXPECT_THAT(page, testing::HasSubstr("cpu</")) << "the check's own details have every curve";

  // Stored results may have only the loop and its control.
  ASSERT_EQ(std::erase_if(run.checks[0].attempts.back().series, [](const Series& one) { return one.name == "cpu"; }),
            1U);
  EXPECT_THAT(write_html(run), testing::HasSubstr("launch ÷ control"));
}

TEST_F(Recorded, ThePageLeadsWithAWaiversReasonAndALoopsGrowth) {
  const std::string page = write_html(load_run(fs::path{MEMQUAL_SOURCE_DIR} / "reports/baselines/standard.json"));
  EXPECT_LT(page.find("reads a large pageable source"), page.find("bytes differ"));
  EXPECT_THAT(page, testing::HasSubstr("copy_drift.flat/device_to_device: pass; growth "));
}

}  // namespace
}  // namespace memqual
