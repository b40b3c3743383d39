// The steps that cmake/CheckTests.cmake makes tests of. Their options come from the MEMQUAL_ variables.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/all_gpus.hpp"
#include "cli/announcement.hpp"
#include "cli/ctest_close.hpp"
#include "cli/ctest_session.hpp"
#include "cli/run_options.hpp"
#include "memqual/reports/escape.hpp"
#include "memqual/reports/storage.hpp"
#include "memqual/reports/writers.hpp"
#include "runner/interrupt.hpp"
#include "runner/recorder.hpp"
#include "runner/strings.hpp"
#include "runner/tally.hpp"

namespace memqual::cli {
namespace {

namespace fs = std::filesystem;
using namespace runner;

/// The id of the GPU that CTest's resource allocation gave this test, from "id:0,slots:1". Empty without one.
std::string allocated_gpu() {
  const std::vector<std::string> words = split(variable("CTEST_RESOURCE_GROUP_0_GPUS"), ":,");
  return variable("CTEST_RESOURCE_GROUP_COUNT").empty() || words.size() < 2 ? "" : words[1];
}

std::vector<std::string> labels_of(const Declaration& check) {
  std::vector<std::string> labels = names_of(check.hazards);
  labels.insert(labels.end(), {"gpu", std::string(area_of(check.id)), std::string(name_of(check.basis))});
  for (const std::string& word : split(check.suite, " \t\r\n;[]\\")) {
    labels.push_back(word);
  }
  if (needs_host_alone(check)) {
    labels.emplace_back("host_alone");
  }
  for (const Profile profile : {Profile::quick, Profile::standard, Profile::soak}) {
    if (check.profile <= profile) {
      labels.emplace_back(name_of(profile));
    }
  }
  return labels;
}

/// Records one test's check in the run that the set-up fixture began.
class TestRecorder : public Recorder {
 public:
  TestRecorder(const CTestSession& session, std::optional<CheckResult> earlier)
      : Recorder(1, Journal::resume(session.run_folder()), session.seconds()),
        session_(session),
        earlier_(std::move(earlier)) {}

  /// Under `ctest --repeat`, a later pass must not erase an earlier failure from the results.
  void updated(const CheckResult& result) override {
    Recorder::updated(earlier_ ? worse_of(*earlier_, result) : result);
  }

  void finished(const CheckResult& /*result*/) override {}

  void gpu_lost(const std::string& why) override {
    session_.mark_gpu_lost(why);
    Recorder::gpu_lost(why);
  }

 private:
  const CTestSession& session_;
  std::optional<CheckResult> earlier_;
};

class CTestCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.value("STEP", "", step_, "list, open, check or close");
    arguments.require("STEP");
    arguments.value("ID", "", id_, "The check, for 'check'");
    arguments.value("--session", "DIR", session_, "A folder for what the steps of one CTest invocation share");
    arguments.value("--runs", "DIR", runs_, "Where 'open' makes the run's folder unless MEMQUAL_OUT is set");
  }

  int execute() override {
    options_.add_environment();
    if (step_ == "list") {
      return list();
    }
    if (step_ != "open" && step_ != "check" && step_ != "close") {
      throw InputError(unknown_name_message("step", step_, {"list", "open", "check", "close"}));
    }
    if (session_.empty()) {
      throw InputError("--session is required");
    }
    const CTestSession session(session_);
    if (step_ == "close") {
      return close_run(session);
    }
    catch_interrupts();
    return step_ == "open" ? open(session) : check(session);
  }

 private:
  /// A line for each test: its id, a timeout that the runner's own never reach, and its labels.
  int list() const {
    const std::vector<Check> all = discover_checks();
    const Settings settings = options_.settings(all);
    std::vector<Declaration> checks = declarations_of(select_checks(all, {}, settings.profile));
    std::ranges::stable_partition(checks,
                                  [](const Declaration& check) { return !has_hazard(check, Hazard::faults_gpu); });
    std::string text;
    for (const Declaration& check : checks) {
      const double seconds = longest_check_seconds(check, settings.profile) * static_cast<double>(settings.repeat);
      text += fmt::format("{} {:.0f} {}\n", check.id, std::min(seconds + 60, 1e7), fmt::join(labels_of(check), " "));
    }
    write_standard_output(text);
    return code(ExitCode::ok);
  }

  int open(const CTestSession& session) const {
    if (session.is_open()) {
      return code(ExitCode::ok);  // `ctest --repeat` repeats fixtures too.
    }
    const std::vector<Check> all = discover_checks();
    const Settings settings = options_.settings(all);
    switched_on("MEMQUAL_REQUIRE_GPU");  // A bad value is better refused now than after the run.
    if (options_.device == "all") {
      throw InputError("MEMQUAL_DEVICE: CTest runs each check on one GPU; use memqual run --device all");
    }
    const bool spread = !allocated_gpu().empty();
    if (spread && !options_.device.empty()) {
      throw InputError("MEMQUAL_DEVICE: CTest's resource specification chooses the GPUs; leave out one of the two");
    }
    Gpu gpu;
    try {
      const Driver driver(all);
      if (!spread) {
        gpu = driver.open(driver.find(options_.device));
      }
    } catch (const NoUsableGpu& error) {
      if (!error.absent()) {
        throw;  // A GPU that is there and does not work must not end as a green run of skips.
      }
      session.open_without_gpu(fmt::format("no usable GPU: {}", error.what()));
      print_if_possible(printable(*session.no_gpu()) + "\n");
      return code(ExitCode::ok);
    }
    const fs::path folder = options_.out.empty() ? create_timestamped_folder(runs_) : fs::path(options_.out);
    if (spread) {
      session.open_spread(folder, all);
    } else {
      begin_run(session, folder, all, gpu);
    }
    session.keep_driver_open(all);
    return code(ExitCode::ok);
  }

  void begin_run(const CTestSession& session, const fs::path& folder, const std::vector<Check>& all,
                 const Gpu& gpu) const {
    const Settings settings = options_.settings(all);
    const Run plan = plan_run(select_checks(all, {}, settings.profile), gpu, settings);
    Journal::begin(folder, plan).sync();
    session.open(folder, all, gpu);
    print_if_possible(announcement(plan, settings, folder));
  }

  /// Only a test learns which GPU it was given, so the first on each GPU begins the run there.
  CTestSession allocated_part(const CTestSession& session) const {
    CTestSession part = session.part(allocated_gpu());
    const LockFile opening = part.opening_lock();
    if (!opening.lock(LockFile::Mode::exclusive)) {
      throw Interrupted();
    }
    if (!part.is_open()) {
      const std::vector<Check> all = session.checks();
      const Driver driver(all);
      const Gpu gpu = driver.open(driver.find(allocated_gpu()));
      begin_run(part, folder_of_gpu(*session.spread_into(), gpu.device.uuid), all, gpu);
    }
    return part;
  }

  int check(const CTestSession& session) const {
    if (!session.is_open()) {
      throw InputError("no run is open: the test memqual.open must come first");
    }
    if (const auto problem = session.no_gpu()) {
      return skip(*problem);
    }
    return run_check(session.spread_into() ? allocated_part(session) : session);
  }

  int run_check(const CTestSession& session) const {
    const std::vector<Check> all = session.checks();
    const Settings settings = options_.settings(all);
    const auto found = std::ranges::find(all, id_, [](const Check& check) { return check.declaration.id; });
    if (found == all.end()) {
      throw InputError(fmt::format("the open run has no check '{}'", id_));
    }
    const Gpu gpu = session.gpu();
    const Claim claim(gpu.device);
    TestRecorder recorder(session, earlier_result(session));
    session.mark_started(id_);
    if (const auto why = session.gpu_lost()) {
      const CheckResult result = Tally(*found, settings, plan_run({}, gpu, settings)).result(*why);
      recorder.updated(result);
      return skip(result.reason);
    }
    Run run = run_checks({*found}, gpu, settings, session.run_folder(), recorder);
    run.policy = {.file = run.policy.file};  // Only the whole run can tell what the policy lacks or no longer needs.
    print_if_possible(write_text_summary(run));
    const ExitCode exit_code = exit_code_of(run);
    if (exit_code == ExitCode::failed || exit_code == ExitCode::error) {
      return code(exit_code);
    }
    return exit_code == ExitCode::ok ? code(exit_code) : kSkipped;
  }

  std::optional<CheckResult> earlier_result(const CTestSession& session) const {
    if (!session.started().contains(id_)) {
      return std::nullopt;
    }
    const Run run = load_run(session.run_folder() / kJournalFile);
    const auto found =
        std::ranges::find(run.checks, id_, [](const CheckResult& check) { return check.declaration.id; });
    return found == run.checks.end() ? std::nullopt : std::optional(*found);
  }

  std::string step_;
  std::string id_;
  std::string session_;
  std::string runs_ = "memqual-runs";
  RunOptions options_;
};

const Registration<CTestCommand> kRegistration("ctest", "The steps that CTest calls; not for use by hand");

}  // namespace
}  // namespace memqual::cli
