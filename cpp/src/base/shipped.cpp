#include "toptag/shipped.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "toptag/error.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

// Found as the library loads, since the loader's path to it can be a relative one.
const fs::path shipped_folder = [] {
  Dl_info library;
  dladdr(&shipped_folder, &library);
  return fs::weakly_canonical(library.dli_fname).parent_path().parent_path() / "pretrained";
}();

}  // namespace

std::string default_tagger(double radius) {
  for (const ShippedTagger& tagger : shipped_taggers) {
    if (tagger.radius == radius) return shipped_folder / tagger.name;
  }
  throw Error(
      "The default taggers have R = 0.8 and 1.2. For another radius, fine-tune one with "
      "'toptag train swift --start default'.");
}

std::string tagger_folder(const std::string& name) {
  for (const ShippedTagger& tagger : shipped_taggers) {
    if (tagger.name == name && !fs::exists(fs::path(name) / "tagger.json"))
      return shipped_folder / name;
  }
  return name;
}

}  // namespace toptag
