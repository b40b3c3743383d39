#include "runner/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>

#include "memqual/reports/format.hpp"
#include "runner/batch.hpp"
#include "runner/interrupt.hpp"
#include "runner/strings.hpp"
#include "runner/tally.hpp"
#include "runner/timeouts.hpp"

namespace memqual::runner {
namespace {

using Group = std::vector<Tally*>;

constexpr const char* kEndedFirst = "the run ended first";

bool faults_gpu(const Declaration& check) { return has_hazard(check, Hazard::faults_gpu); }

bool runs_alone(const Declaration& check) {
  return check.own_process || !check.environment.empty() || faults_gpu(check);
}

/// A run goes through these in order. Only a GPU that shares its host has the second.
enum class Phase { side_by_side, host_alone, faulting };

Phase phase_of(const Declaration& check, const Gpu& gpu) {
  if (faults_gpu(check)) {
    return Phase::faulting;
  }
  return gpu.host != nullptr && needs_host_alone(check) ? Phase::host_alone : Phase::side_by_side;
}

/// The checks of `phase` that are still to run, in groups that can share a process.
std::vector<Group> groups_of(std::vector<Tally>& tallies, Phase phase, const Gpu& gpu) {
  std::vector<Group> groups;
  std::map<std::filesystem::path, std::size_t> shared;
  for (Tally& tally : tallies) {
    const Check& check = tally.check();
    if (tally.complete() || phase_of(check.declaration, gpu) != phase) {
      continue;
    }
    const std::size_t index =
        runs_alone(check.declaration) ? groups.size() : shared.try_emplace(check.worker, groups.size()).first->second;
    groups.resize(std::max(groups.size(), index + 1));
    groups[index].push_back(&tally);
  }
  return groups;
}

class Scheduler {
 public:
  Scheduler(const Gpu& gpu, const Settings& settings, const std::filesystem::path& folder, Observer& observer)
      : gpu_(gpu), settings_(settings), folder_(folder), observer_(observer) {}

  void run(const std::vector<Group>& groups) {
    for (std::int64_t round = 0; round < settings_.repeat && why_stopped().empty(); ++round) {
      for (Group group : groups) {
        std::erase_if(group, [](const Tally* tally) { return tally->complete(); });
        run_first_attempts(group);
        // Only now, since a worker that is still alive would be a neighbour on the GPU.
        for (Tally* tally : group) {
          confirm(*tally);
        }
      }
    }
  }

  /// Empty while the run can go on.
  std::string why_stopped() const {
    if (!gpu_lost_.empty() || interruption().empty()) {
      return gpu_lost_;
    }
    return fmt::format("the run was interrupted by {}", interruption());
  }

  void publish(const CheckResult& result) {
    if (CheckResult& last = published_[result.declaration.id]; result != last) {
      last = result;
      observer_.updated(result);
    }
  }

 private:
  /// News of nothing but one more repetition goes out ever more rarely, or a long --repeat would swamp the journal.
  void publish_news(const Tally& tally) {
    const CheckResult result = tally.result(kEndedFirst);
    if (tally.complete() || std::has_single_bit(static_cast<std::uint64_t>(tally.rounds())) ||
        result.attempts != published_[result.declaration.id].attempts) {
      publish(result);
    }
  }

  void run_first_attempts(std::span<Tally* const> pending) {
    bool failed_to_start = false;
    while (!pending.empty() && why_stopped().empty()) {
      const BatchEnd end = launch(pending, false);
      std::size_t done = end.concluded;
      if (end.failed_to_start) {
        // Once may be chance. After twice, trying for every further check would only spend a timeout on each.
        done = failed_to_start ? pending.size() : 1;
        for (Tally* tally : pending.first(done)) {
          conclude(*tally, *end.failed_to_start);
        }
      }
      failed_to_start = end.failed_to_start.has_value();
      recover(end, *pending[std::max<std::size_t>(end.concluded, 1) - 1]);
      pending = pending.subspan(done);
    }
  }

  void confirm(Tally& tally) {
    while (tally.in_mid_round() && why_stopped().empty()) {
      const BatchEnd end = launch(std::array{&tally}, true);
      if (end.failed_to_start) {
        conclude(tally, *end.failed_to_start);
      }
      recover(end, tally);
    }
  }

  BatchEnd launch(std::span<Tally* const> tallies, bool again) {
    Batch batch{.request = {.profile = settings_.profile,
                            .seed = settings_.seed,
                            .max_memory = settings_.max_memory,
                            .parameters = settings_.parameters,
                            .confirming = again},
                .environment = tallies.front()->check().declaration.environment,
                .folder = folder_};
    batch.environment.insert(settings_.environment.begin(), settings_.environment.end());
    batch.environment.insert(gpu_.selection.begin(), gpu_.selection.end());
    for (const Tally* tally : tallies) {
      batch.checks.push_back(&tally->check());
    }
    const auto started = [&](std::size_t index, const Attempt& attempt) {
      observer_.started(tallies[index]->check().declaration, attempt, again);
    };
    const auto reported = [&](std::size_t index, const Attempt& attempt) {
      Tally preview = *tallies[index];
      preview.add(attempt);
      publish_news(preview);
    };
    const auto concluded = [&](std::size_t index, const Attempt& attempt) { conclude(*tallies[index], attempt); };
    const auto idle = [&] { observer_.idle(); };
    if (gpu_.host != nullptr && !gpu_.host->enter(needs_host_alone(tallies.front()->check().declaration), idle)) {
      return {};
    }
    BatchEnd end = run_batch(std::move(batch), {started, reported, concluded, idle});
    if (gpu_.host != nullptr) {
      gpu_.host->leave(end.timed_out || end.abandoned_pid);
    }
    return end;
  }

  void conclude(Tally& tally, const Attempt& attempt) {
    tally.add(attempt);
    publish_news(tally);
    if (tally.complete()) {
      observer_.finished(tally.result(kEndedFirst));
    }
  }

  /// A process that hung or would not die may have taken the GPU with it.
  void recover(const BatchEnd& end, const Tally& last) {
    const std::string& id = last.check().declaration.id;
    if (end.abandoned_pid) {
      observer_.notice(fmt::format("Process {} of {} could not be killed and was abandoned.", *end.abandoned_pid, id));
    }
    if (!end.timed_out && !end.abandoned_pid) {
      return;
    }
    try {
      if (const std::string problem = probe(gpu_).problem; !problem.empty()) {
        gpu_lost_ = fmt::format("the GPU stopped working after {}: {}", id, problem);
        observer_.gpu_lost(gpu_lost_);
      }
    } catch (const Interrupted&) {
      return;  // why_stopped() now says so.
    }
  }

  const Gpu& gpu_;
  const Settings& settings_;
  const std::filesystem::path& folder_;
  Observer& observer_;
  std::string gpu_lost_;
  std::map<std::string, CheckResult> published_;
};

}  // namespace

Run plan_run(const std::vector<Check>& checks, const Gpu& gpu, const Settings& settings) {
  const auto fault = settings.environment.find("MEMQUAL_FAULT");
  Run run{.stack = gpu.stack,
          .profile = settings.profile,
          .seed = settings.seed,
          .started = format_time(std::chrono::system_clock::now()),
          .command = split(read_if_present("/proc/self/cmdline").value_or(""), std::string_view("\0", 1)),
          .settings = settings.assignments,
          .max_memory = settings.max_memory,
          .fault = fault == settings.environment.end() ? variable("MEMQUAL_FAULT") : fault->second,
          .patterns = settings.patterns,
          .excluded_hazards = {settings.excluded_hazards.begin(), settings.excluded_hazards.end()},
          .strict = settings.strict};
  adopt_policy(run, settings.policy, today());
  for (const auto& [name, value] : settings.thresholds) {
    run.thresholds[name] = value;
  }
  for (const Check& check : checks) {
    run.checks.push_back({.declaration = check.declaration});
  }
  return run;
}

Run run_checks(const std::vector<Check>& checks, const Gpu& gpu, const Settings& settings,
               const std::filesystem::path& folder, Observer& observer) {
  const Clock::time_point start = Clock::now();
  Run run = plan_run(checks, gpu, settings);
  Scheduler scheduler(gpu, settings, folder, observer);
  std::vector<Tally> tallies;
  tallies.reserve(checks.size());
  for (const Check& check : checks) {
    if (const Tally& tally = tallies.emplace_back(check, settings, run); tally.complete()) {
      scheduler.publish(tally.result(kEndedFirst));
      observer.finished(tally.result(kEndedFirst));
    }
  }

  for (const Phase phase : {Phase::side_by_side, Phase::host_alone, Phase::faulting}) {
    scheduler.run(groups_of(tallies, phase, gpu));
  }

  const std::string why_stopped = scheduler.why_stopped();
  std::ranges::transform(tallies, run.checks.begin(), [&](const Tally& tally) { return tally.result(why_stopped); });
  for (const CheckResult& result : run.checks) {
    scheduler.publish(result);
  }
  run.finished = interruption().empty();
  run.seconds = seconds_since(start);
  return run;
}

}  // namespace memqual::runner
