#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "problems/problem.hpp"

namespace memqual::problems {
namespace {

using Terms = std::set<std::string>;
/// How much each term says about one problem.
using Index = std::map<std::string, double>;

constexpr double kErrorWeight = 6;
constexpr double kHeadlineWeight = 3;
constexpr double kSymptomWeight = 2;
constexpr double kDetailWeight = 0.7;
/// A problem that scores under this share of the best is not shown.
constexpr double kLeastShare = 0.45;

bool is_filler(const std::string& word) {
  static const Terms kFillers{"a",    "an",   "and",  "are",     "as",      "at",      "be",    "but",  "by",   "code",
                              "cuda", "do",   "does", "error",   "for",     "from",    "get",   "gets", "has",  "i",
                              "in",   "is",   "it",   "its",     "my",      "of",      "on",    "or",   "s",    "so",
                              "that", "the",  "this", "to",      "was",     "when",    "why",   "with", "call", "gpu",
                              "not",  "then", "than", "runtime", "problem", "returns", "after", "out"};
  return kFillers.contains(word);
}

/// Crude, but the same for the query and the catalogue: "copies" meets "copy", and "slower" meets "slows".
std::string stem(std::string word) {
  constexpr std::size_t kShortestStem = 3;
  if (word.ends_with("ies")) {
    return word.substr(0, word.size() - 3) + "y";
  }
  for (const std::string_view ending : {"s", "ing", "ed", "er", "ly", "e", "e"}) {
    if (word.size() >= kShortestStem + ending.size() && word.ends_with(ending) && !word.ends_with("ss")) {
      word.resize(word.size() - ending.size());
    }
  }
  return word;
}

/// An identifier such as CUDA_ERROR_UNKNOWN stays one term.
Terms terms_of(std::string_view text) {
  Terms terms;
  std::string word;
  for (const char letter : std::string(text) + " ") {
    if (const auto byte = static_cast<unsigned char>(letter); std::isalnum(byte) != 0 || letter == '_') {
      word += static_cast<char>(std::tolower(byte));
      continue;
    }
    if (!word.empty() && !is_filler(word)) {
      terms.insert(stem(word));
    }
    word.clear();
  }
  return terms;
}

/// A small number in a query is an error code, so the figures in the prose must not answer to it.
bool is_code(const std::string& term) {
  return term.size() <= 3 && term.find_first_not_of("0123456789") == std::string::npos;
}

Index index_of(const Problem& problem) {
  Index index;
  const auto add = [&](std::string_view text, double weight) {
    for (const std::string& term : terms_of(text)) {
      if (!is_code(term)) {
        index[term] = std::max(index[term], weight);
      }
    }
  };
  add(problem.id + " " + problem.title, kHeadlineWeight);
  add(problem.symptom + " " + problem.platforms, kSymptomWeight);
  add(problem.cause + " " + problem.remedy, kDetailWeight);
  for (const std::string& keyword : problem.keywords) {
    add(keyword, kHeadlineWeight);
  }
  for (const std::string& link : problem.links) {
    add(link, kDetailWeight);
  }
  for (const Error& error : problem.errors) {
    add(error.name + " " + error.driver_name, kErrorWeight);
    add(error.message, kHeadlineWeight);
    index[std::to_string(error.number)] = kErrorWeight;
  }
  return index;
}

/// An error's message in the query counts as its number, since words such as "out of memory" say little one by one.
Terms terms_of_query(std::string_view query, const std::vector<Problem>& problems) {
  const auto same_letter = [](unsigned char first, unsigned char second) {
    return std::tolower(first) == std::tolower(second);
  };
  Terms terms = terms_of(query);
  for (const Problem& problem : problems) {
    for (const Error& error : problem.errors) {
      if (!std::ranges::search(query, error.message, same_letter).empty()) {
        terms.insert(std::to_string(error.number));
      }
    }
  }
  return terms;
}

}  // namespace

std::vector<Problem> search(const std::vector<Problem>& problems, std::string_view query) {
  std::vector<Index> indexes(problems.size());
  std::ranges::transform(problems, indexes.begin(), index_of);
  std::vector<double> scores(problems.size());
  for (const std::string& term : terms_of_query(query, problems)) {
    const auto having = std::ranges::count_if(indexes, [&](const Index& index) { return index.contains(term); });
    for (std::size_t problem = 0; problem < problems.size(); ++problem) {
      if (const auto found = indexes[problem].find(term); found != indexes[problem].end()) {
        // A rare word says more than a common one.
        scores[problem] +=
            found->second * std::log(1 + static_cast<double>(problems.size()) / static_cast<double>(having));
      }
    }
  }

  std::multimap<double, const Problem*, std::greater<>> ranked;
  for (std::size_t problem = 0; problem < problems.size(); ++problem) {
    ranked.emplace(scores[problem], &problems[problem]);
  }
  std::vector<Problem> found;
  for (const auto& [score, problem] : ranked) {
    if (score > 0 && score >= kLeastShare * ranked.begin()->first) {
      found.push_back(*problem);
    }
  }
  return found;
}

}  // namespace memqual::problems
