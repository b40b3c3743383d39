#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "memqual/reports/run.hpp"

namespace memqual::bundle {

/// Takes out what would identify a site: host names, user names, paths, GPU UUIDs and unrelated variables.
class Redactor {
 public:
  /// Learns the names and paths of this machine and of `run`.
  explicit Redactor(const Run& run);

  /// Learns the user names that home folders in `text` give away. Do that for every text before redacting any.
  void learn_from(std::string_view text);

  [[nodiscard]] std::string redacted(std::string_view coloured) const;

  /// Ids, figures and verdicts stay as they are.
  [[nodiscard]] Run redacted(Run run) const;

 private:
  struct Match {
    std::size_t length{};  ///< 0 where nothing private starts.
    std::string replacement{};
  };

  /// `lower` is `text` in lower case.
  [[nodiscard]] Match match_at(std::string_view text, std::string_view lower, std::size_t at) const;
  void learn(std::string secret, std::string_view placeholder);
  void learn_host(const std::string& name);
  [[nodiscard]] Stack redacted(const Stack& stack) const;

  /// Placeholders by secret, in lower case. Of two that start alike, the longer comes first.
  std::map<std::string, std::string_view, std::greater<>> secrets_;
};

}  // namespace memqual::bundle
