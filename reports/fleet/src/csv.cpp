// A row for each finding, and one for each GPU that has none.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "memqual/fleet/comparison.hpp"
#include "memqual/reports/escape.hpp"

namespace memqual {
namespace {

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes first. Where it
/// splits at semicolons, a cell can start after one of those too.
std::string cell(std::string_view text) {
  std::string quoted = "\"";
  bool at_start = true;
  for (const char byte : one_line(text)) {
    if (at_start && std::string_view{"=+-@"}.find(byte) != std::string_view::npos) {
      quoted += '\'';
    }
    quoted.append(byte == '"' ? 2 : 1, byte);
    at_start = byte == ';' || (at_start && (byte == ' ' || byte == '"'));
  }
  return text.empty() ? "" : quoted + '"';
}

std::string cell(double value) { return std::isfinite(value) ? fmt::to_string(value) : ""; }

template <typename... Values>
std::string cells(const Values&... values) {
  return fmt::format("{}", fmt::join(std::array{cell(values)...}, ","));
}

/// Each of `findings`, or `blank` if there are none, after `subject`.
std::string rows(const std::string& subject, const std::vector<std::string>& findings, const std::string& blank) {
  std::string text;
  for (const std::string& finding : findings.empty() ? std::vector{blank} : findings) {
    text += fmt::format("{},{}\r\n", subject, finding);
  }
  return text;
}

}  // namespace

std::string write_csv(const Fleet& fleet) {
  std::vector<std::vector<std::string>> findings(fleet.runs.size());
  for (const Trouble& trouble : fleet.troubles) {
    for (const Trouble::Case& one : trouble.cases) {
      if (trouble.verdict != Verdict::skip) {
        const std::string check = trouble.ran ? trouble.checks.front() : "";
        findings[one.run].push_back(cells(name_of(trouble.verdict), check, "", "", "", "", "", one.reason));
      }
    }
  }
  for (const PeerGroup& group : fleet.groups) {
    for (const Distribution& peers : group.distributions) {
      for (const Outlier& outlier : peers.outliers) {
        findings[outlier.run].push_back(cells(name_of(outlier.change), peers.check, peers.name, outlier.value,
                                              peers.median, peers.margin, peers.unit, outlier.note));
      }
    }
  }
  std::string text =
      "host,uuid,standing,gpu,driver,runtime,group,checks,file,finding,check,measurement,value,median,margin,unit,"
      "reason\r\n";
  const auto only = [](const std::string& reason) { return cells("", "", "", "", "", "", "", reason); };
  for (std::size_t index = 0; index < fleet.runs.size(); ++index) {
    const FleetRun& run = fleet.runs[index];
    const Stack& stack = run.stack;
    text += rows(cells(stack.host, stack.gpu_uuid, name_of(run.standing), stack.gpu, stack.driver, stack.runtime,
                       static_cast<double>(run.group + 1), run.counts, run.file),
                 findings[index], only(""));
  }
  for (const Gap& gap : fleet.gaps) {
    text += rows(cells(gap.host, gap.uuid, name_of(gap.standing), "", "", "", "", "", gap.file), {}, only(gap.reason));
  }
  return text;
}

std::string write_csv(const FleetComparison& comparison) {
  std::vector<std::vector<std::string>> findings(comparison.gpus.size());
  for (const FleetChange& change : comparison.changes) {
    for (const FleetChange::Case& one : change.cases) {
      const std::string values =
          change.base.empty() ? cells(one.base, one.candidate) : cells(change.base, change.candidate);
      findings[one.gpu].push_back(fmt::format("{},{},{}",
                                              cells(name_of(change.change), change.check, change.measurement), values,
                                              cells(change.unit, one.note)));
    }
  }
  std::string text = "host,uuid,standing,change,check,measurement,base,candidate,unit,reason\r\n";
  const auto only = [](const std::string& reason) { return cells("", "", "", "", "", "", reason); };
  for (std::size_t index = 0; index < comparison.gpus.size(); ++index) {
    const ComparedGpu& gpu = comparison.gpus[index];
    std::ranges::transform(gpu.notices, std::back_inserter(findings[index]), only);
    text += rows(cells(gpu.host, gpu.uuid, name_of(gpu.standing)), findings[index], only(gpu.note));
  }
  for (const Gap& gap : comparison.damaged) {
    text += rows(cells(gap.host, gap.uuid, name_of(gap.standing)), {}, only(gap.reason));
  }
  return text;
}

}  // namespace memqual
