#include <fmt/format.h>

#include "cli/all_gpus.hpp"
#include "cli/announcement.hpp"
#include "cli/run_options.hpp"
#include "memqual/reports/escape.hpp"
#include "memqual/reports/input_error.hpp"
#include "memqual/reports/writers.hpp"
#include "runner/interrupt.hpp"
#include "runner/recorder.hpp"
#include "selftest/injected_fault.hpp"

namespace memqual::cli {
namespace {

namespace fs = std::filesystem;
using namespace runner;

class RunCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.values("PATTERN", "", patterns_, "An id, an area or a glob; by default the whole profile");
    options_.declare(arguments);
    fault_.declare(arguments);
  }

  int execute() override {
    catch_interrupts();
    options_.add_environment();
    const std::vector<Check> all = discover_checks();
    settings_ = options_.settings(all);
    settings_.patterns = patterns_;
    fault_.apply(settings_);
    checks_ = select_checks(all, patterns_, settings_.profile);
    if (!options_.out.empty()) {
      prepare_run_folder(options_.out);
    }
    if (options_.device == "all") {
      const auto run_one = [&](const Gpu& gpu, const fs::path& folder) { return exit_code_of(run_on(gpu, folder)); };
      return code(fault_.conclude(run_on_all_gpus(checks_, settings_, out_folder(), run_one)));
    }
    const Driver driver(all);
    const Gpu gpu = driver.open(driver.find(options_.device));
    return code(fault_.conclude(exit_code_of(run_on(gpu, out_folder()))));
  }

 private:
  fs::path out_folder() const {
    return options_.out.empty() ? create_timestamped_folder("memqual-runs") : fs::path(options_.out);
  }

  Run run_on(const Gpu& gpu, const fs::path& folder) const {
    const Run plan = plan_run(checks_, gpu, settings_);
    Run run;
    {
      Recorder recorder(checks_.size(), Journal::begin(folder, plan));
      recorder.notice(announcement(plan, settings_, folder));
      run = run_checks(checks_, gpu, settings_, folder, recorder);
    }
    add_absent_requirements(run);
    // Both are tried: a full disk must not hide the verdict, nor a lost terminal cost the results.
    const std::string summary = "\n" + write_text_summary(run);
    try {
      write_run(folder, run);
    } catch (const InputError&) {
      print_if_possible(summary);
      throw;
    }
    print_if_possible(fmt::format("{}Results and reports: {}\n", summary, one_line(folder.string())));
    return run;
  }

  std::vector<std::string> patterns_;
  RunOptions options_;
  selftest::FaultOption fault_;
  Settings settings_;
  std::vector<Check> checks_;
};

const Registration<RunCommand> kRegistration("run", "Run checks on a GPU and write the results and reports");

}  // namespace
}  // namespace memqual::cli
