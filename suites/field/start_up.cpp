// What goes wrong in the first moments of a process.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "trap.hpp"
#include "unused_module.hpp"

namespace memqual::field {
namespace {

cudaError_t allocate_one_byte() {
  void* byte = nullptr;
  return cudaMalloc(&byte, 1);
}

/// What cudaMalloc gives in a forked child. Codes that do not fit in an exit status come back as cudaErrorUnknown.
cudaError_t allocate_in_forked_child() {
  constexpr unsigned kPatienceSeconds = 30;
  constexpr int kTooLarge = 255;
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(kPatienceSeconds);
    const cudaError_t status = allocate_one_byte();
    if (status != cudaSuccess) {
      std::fprintf(stderr, "in the forked child, cudaMalloc gave %s\n", describe(status).c_str());
    }
    ::_exit(std::min<int>(status, kTooLarge));
  }
  int ending = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(::waitpid(child, &ending, 0)) < 0) {
    fail_setup(std::string("cannot fork a child and wait for it: ") + std::strerror(errno));
  }
  if (!WIFEXITED(ending)) {
    fail_setup(std::string("the forked child hung or crashed in cudaMalloc: ") + ::strsignal(WTERMSIG(ending)));
  }
  return WEXITSTATUS(ending) == kTooLarge ? cudaErrorUnknown : static_cast<cudaError_t>(WEXITSTATUS(ending));
}

// It has no `needs`, since asking for a capability would initialize CUDA.
MEMQUAL_CHECK_VARIANTS(field, fork,
                       sides("A child that is forked after cudaGetDeviceCount cannot use CUDA, and its parent can.",
                             "A child that is forked before any CUDA call can use CUDA, and so can its parent."),
                       .source = "https://github.com/pytorch/pytorch/issues/190708",
                       .hazards = {Hazard::second_process}, .process = Process::untouched) {
  if (int devices = 0; !variant.mended) {
    REQUIRE_CUDA(cudaGetDeviceCount(&devices));
  }

  const cudaError_t in_child = allocate_in_forked_child();

  record(count("error_code_in_child", in_child));
  EXPECT_CUDA_ERROR(in_child, variant.mended ? cudaSuccess : cudaErrorInitializationError);
  EXPECT_CUDA_OK(allocate_one_byte()) << "in the parent";
}

struct Loading {
  Side side;
  const char* name{side.name};

  void adjust(CheckSpec& spec) const {
    side.adjust(spec);
    const char* const mode = side.mended ? "LAZY" : "EAGER";
    spec.environment = {{"CUDA_MODULE_LOADING", mode}, {"CUDA_MODULE_DATA_LOADING", mode}};
  }
};
constexpr auto kLoadingSides = sides("With eager loading, a module takes its memory before the program uses it.",
                                     "With lazy loading, a module takes no memory until the program uses it.");
constexpr std::array kLoadings{Loading{kLoadingSides[0]}, Loading{kLoadingSides[1]}};

MEMQUAL_CHECK_VARIANTS(field, module_loading, kLoadings, .source = "https://github.com/pytorch/pytorch/pull/86509",
                       .thresholds = {kWithMistake, kWithRemedy}) {
  constexpr unsigned char kMark = 0x5a;
  need_memory(2 * kUnusedModuleBytes);
  const MemoryMeter meter;

  REQUIRE_CUDA(use_module(kMark));

  // Nothing can be read before the context exists. What the first use does not take was taken with the context.
  const Estimate at_first_use = meter.taken();
  record(memory("taken_at_first_use", at_first_use).better(Better::neither));
  record_symptom(variant.side, "taken_at_start_up", Estimate{1} - at_first_use * (1 / double{kUnusedModuleBytes}),
                 Noise::memory);
  unsigned char mark = 0;
  REQUIRE_CUDA(read_mark(&mark));
  EXPECT_EQ(mark, kMark) << "the module's kernel never ran";
}

// In a process of its own, since the fixture of a shared one would make this call first, and end as an `error`.
MEMQUAL_CHECK(field, memory_info_answers, .claim = "cudaMemGetInfo succeeds in a new context, whatever its quota.",
              .source = "cudaMemGetInfo", .process = Process::own,
              .cause = "A quota layer refuses the call when the context alone takes more than the quota.",
              .remedy = "Raise the quota above what a context costs, or update the layer.") {
  std::size_t free = SIZE_MAX;
  std::size_t total = 0;

  ASSERT_CUDA_OK(cudaMemGetInfo(&free, &total));

  EXPECT_GT(total, 0U);
  EXPECT_LE(free, total);
  record(memory("total", {static_cast<double>(total)}).better(Better::higher));
}

}  // namespace
}  // namespace memqual::field
