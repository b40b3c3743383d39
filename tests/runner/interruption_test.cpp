#include <csignal>

#include "sandbox.hpp"

namespace memqual::sandbox {
namespace {

using namespace testing;

class Interruption : public Sandbox {
 protected:
  /// Starts a run, and returns once `subject` is in the trace `times` times and a.done is in the journal.
  pid_t run_until(const std::string& subject, std::size_t times = 1, const std::string& options = "") {
    const pid_t runner = start("exec memqual run --out out " + options);
    EXPECT_TRUE(eventually([&] {
      return events(subject).size() >= times && read("out/journal.jsonl").find(R"("verdict":)") != std::string::npos;
    }));
    return runner;
  }
};

class Signal : public Interruption, public WithParamInterface<int> {};

TEST_P(Signal, EndsTheWorkersAndLeavesResults) {
  suite("a.done pass\n a.running stubborn\n a.waiting pass");
  const pid_t runner = run_until("child");

  ::kill(runner, GetParam());

  EXPECT_THAT(finish(runner), ExitsSaying(4, "interrupted by SIG"));
  EXPECT_TRUE(all_stand_ins_gone());
  EXPECT_THAT(verdicts("out/results.json"), ElementsAre(Pair("a.done", "pass"), Pair("a.running", "inconclusive"),
                                                        Pair("a.waiting", "inconclusive")));
  EXPECT_FALSE(results().finished);
  EXPECT_THAT(read("out/report.txt"), HasSubstr("not reached"));
}

INSTANTIATE_TEST_SUITE_P(Runner, Signal, Values(SIGINT, SIGTERM, SIGHUP));

TEST_F(Interruption, AWorkerThatGotTheSchedulersSignalTooHasNotCrashed) {
  suite("a.done pass\n a.running hang alone");
  const pid_t runner = run_until("a.running");
  const pid_t worker = events("a.running").at(0).pid;

  // The runner is held, so that its worker has certainly died before it looks.
  ::kill(runner, SIGSTOP);
  ::kill(worker, SIGTERM);
  ::kill(runner, SIGTERM);
  EXPECT_TRUE(eventually([&] { return !is_alive(worker); }));
  ::kill(runner, SIGCONT);

  EXPECT_THAT(finish(runner), Exits(4));
  EXPECT_EQ(result("a.running").verdict, Verdict::inconclusive);
}

TEST_F(Interruption, AKilledRunnerTakesItsWorkersAndLeavesAJournalToReport) {
  suite("a.done wrong_data\n a.running hang");
  const pid_t runner = run_until("a.running");

  ::kill(runner, SIGKILL);

  EXPECT_THAT(finish(runner), Exits(128 + SIGKILL));
  EXPECT_TRUE(eventually([&] { return all_stand_ins_gone(); }));
  EXPECT_FALSE(exists("out/results.json"));
  EXPECT_THAT(shell(R"(printf '{"seconds":1,"che' >>out/journal.jsonl; memqual report out)"),
              ExitsSaying(0, "1 fail, 1 inconclusive"));
}

TEST_F(Interruption, AResultIsJournaledBeforeItsProcessEnds) {
  suite("a.done pass\n exit hang");
  const pid_t runner = run_until("exit");
  ::kill(runner, SIGKILL);
  finish(runner);
  EXPECT_THAT(verdicts(), ElementsAre(Pair("a.done", "pass")));
}

TEST_F(Interruption, AMissThatWasNotConfirmedIsNoFailure) {
  for (const int signal : {SIGKILL, SIGINT}) {
    suite("a.done miss,hang");
    const pid_t runner = run_until("a.done", 2);
    ::kill(runner, signal);
    finish(runner);

    EXPECT_EQ(result("a.done").verdict, Verdict::inconclusive);
    EXPECT_THAT(result("a.done").reason, HasSubstr("could not be confirmed: leaked is 1 GiB"));
    shell("rm -r out suites/trace");
  }
}

TEST_F(Interruption, MissingRepetitionsAreNoCleanExit) {
  suite("a.done pass,pass,hang");
  const pid_t runner = run_until("a.done", 3, "--repeat 5");
  ::kill(runner, SIGINT);
  EXPECT_THAT(finish(runner), Exits(4));
  EXPECT_THAT(result("a.done").repeats, ElementsAre(Pair(Verdict::pass, 2)));
}

TEST_F(Interruption, ASignalWhileTheDriverOpensEndsAtOnce) {
  suite("a.one pass\n devices hang");
  const pid_t runner = start("exec memqual run");
  ASSERT_TRUE(eventually([&] { return !events("devices").empty(); }));
  ::kill(runner, SIGTERM);
  EXPECT_THAT(finish(runner), ExitsSaying(4, "interrupted before any check had run"));
  EXPECT_TRUE(all_stand_ins_gone());
}

}  // namespace
}  // namespace memqual::sandbox
