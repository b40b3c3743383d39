#include "sandbox.hpp"

namespace memqual::sandbox {
namespace {

using namespace testing;
using Verdicts = Sandbox;

TEST_F(Verdicts, EachKindOfEvidenceHasItsVerdictAndExitCode) {
  suite(R"(a.pass pass
           a.assertion assertion
           a.observed assertion basis=observed
           a.observed_data wrong_data basis=observed
           a.setup setup
           a.skip skip
           a.noise noise)");
  const std::vector<std::tuple<std::string, std::string, int>> cases{
      {"a.pass", "pass", 0},          {"a.assertion", "fail", 1}, {"a.observed", "warn", 0},
      {"a.observed_data", "fail", 1}, {"a.setup", "error", 5},    {"a.skip", "skip", 3},
      {"a.noise", "inconclusive", 4}};
  for (const auto& [id, verdict, status] : cases) {
    EXPECT_THAT(shell(std::string("memqual run --out ").append(id).append(" ").append(id)), Exits(status));
    EXPECT_THAT(verdicts(id), ElementsAre(Pair(id, verdict)));
  }
  EXPECT_THAT(shell("memqual run a.observed --strict"), Exits(1));
  EXPECT_THAT(shell("MEMQUAL_STRICT=1 memqual run a.observed"), Exits(1));
  EXPECT_THAT(shell("memqual run a.setup a.noise"), Exits(5));
  EXPECT_THAT(shell("memqual run"), Exits(1));
}

TEST_F(Verdicts, AMissIsConfirmedAloneOnceTheSharedProcessHasGone) {
  suite("a.first pass\n a.leaks miss\n a.last pass");

  EXPECT_THAT(shell("memqual run --out out"), ExitsSaying(1, "expected at most 32 MiB"));

  EXPECT_THAT(attempted(), ElementsAre("a.first", "a.leaks", "a.last", "a.leaks"));
  EXPECT_THAT(events("overlap"), IsEmpty());
  EXPECT_FALSE(request_of(events("a.leaks").at(0)).confirming);
  EXPECT_TRUE(request_of(events("a.leaks").at(1)).confirming);
  EXPECT_THAT(request_of(events("a.leaks").at(1)).ids, ElementsAre("a.leaks"));
  EXPECT_THAT(result("a.leaks").attempts,
              ElementsAre(Field(&Attempt::shared_process, true), Field(&Attempt::shared_process, false)));
}

TEST_F(Verdicts, AMissThatDoesNotRecurIsInconclusive) {
  suite("a.flaky miss,pass");
  EXPECT_THAT(shell("memqual run"), ExitsSaying(4, "missed in one process and held in another"));
}

TEST_F(Verdicts, WrongDataIsNeverRetried) {
  suite("a.data wrong_data,pass");
  EXPECT_THAT(shell("memqual run"), Exits(1));
  EXPECT_THAT(attempted(), SizeIs(1));
}

TEST_F(Verdicts, SetChangesAThresholdAndIsRecorded) {
  suite("a.leaks miss");
  EXPECT_THAT(shell("MEMQUAL_SET=check.leaked=1 memqual run --out out --set check.leaked=2GiB a.leaks"), Exits(0));
  EXPECT_EQ(results().thresholds.at("check.leaked"), 0x1p31);
  EXPECT_THAT(results().settings, ElementsAre(Pair("check.leaked", "2GiB")));
}

TEST_F(Verdicts, RepeatKeepsTheWorstAndCountsTheRest) {
  suite("a.steady pass\n a.flaky pass,wrong_data,pass");

  EXPECT_THAT(shell("memqual run --repeat 4 --out out"), ExitsSaying(1, "flake rate 25%"));

  EXPECT_THAT(result("a.steady").repeats, ElementsAre(Pair(Verdict::pass, 4)));
  EXPECT_THAT(result("a.flaky").repeats, ElementsAre(Pair(Verdict::pass, 3), Pair(Verdict::fail, 1)));
  EXPECT_EQ(result("a.flaky").reason, "acted wrong_data");
  EXPECT_THAT(events("start"), SizeIs(4));
}

TEST_F(Verdicts, OfTwoFailedRepetitionsTheOneWithWrongDataIsKept) {
  suite("a.flaky assertion,wrong_data,assertion");
  EXPECT_THAT(shell("memqual run --repeat 3 --out out"), Exits(1));
  EXPECT_EQ(result("a.flaky").reason, "acted wrong_data");
  EXPECT_THAT(result("a.flaky").repeats, ElementsAre(Pair(Verdict::fail, 3)));
}

TEST_F(Verdicts, TheReportsOfAStrictRunAgreeWithItsExitCode) {
  suite("a.odd assertion basis=observed");
  EXPECT_THAT(shell("memqual run --strict --out out"), ExitsSaying(1, "FAIL: 1 warn"));
  EXPECT_THAT(shell("memqual report out --format prometheus").output, ContainsRegex("memqual_run_exit_code[^\n]* 1\n"));
}

TEST_F(Verdicts, ManyRepetitionsKeepTheJournalShort) {
  suite("a.steady pass");
  EXPECT_THAT(shell("memqual run --repeat 50 --out out"), Exits(0));
  EXPECT_LT(std::stoi(shell("wc -l <out/journal.jsonl").output), 12);
  EXPECT_THAT(result("a.steady", "out/journal.jsonl").repeats, ElementsAre(Pair(Verdict::pass, 50)));
}

TEST_F(Verdicts, AnExcludedHazardSkipsWithoutRunning) {
  suite("a.safe pass\n a.faults pass hazard=faults_gpu\n a.managed pass hazard=managed");

  const Ended ended = shell("memqual run --out out --exclude-hazard faults_gpu,managed a");

  EXPECT_THAT(ended, Exits(0));
  EXPECT_THAT(ended.output, Not(HasSubstr("Xid")));
  EXPECT_THAT(attempted(), ElementsAre("a.safe"));
  EXPECT_EQ(result("a.faults").reason, "the hazard faults_gpu is excluded");
  EXPECT_EQ(result("a.managed").verdict, Verdict::skip);
}

}  // namespace
}  // namespace memqual::sandbox
