#include "scoring/tagger_folder.hpp"

#include <cstring>
#include <fstream>

#include "formats/upgrade.hpp"
#include "toptag/shipped.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

std::string read_file(const fs::path& path) {
  std::error_code failed;
  const std::size_t size = fs::file_size(path, failed);
  std::string content(failed ? 0 : size, '\0');
  content.resize(
      std::ifstream(path, std::ios::binary).read(content.data(), content.size()).gcount());
  return content;
}

}  // namespace

TaggerFolder TaggerFolder::read(const std::string& name, const Crc32& crc32) {
  const fs::path path = tagger_folder(name);
  std::error_code ignored;
  if (!fs::is_regular_file(path / manifest_file, ignored)) {
    throw Error(path, "not a tagger (no tagger.json). Give a folder that 'toptag train' wrote.");
  }
  TaggerFolder folder(path, {{manifest_file, read_file(path / manifest_file)}});
  for (const auto& [file, checksum] : folder.description_["files"].items()) {
    const bool is_ours =
        fs::path(file).filename() == file && fs::is_regular_file(path / file, ignored);
    if (!is_ours || crc32(folder.files_[file] = read_file(path / file)) != checksum) {
      throw damaged(Artifact::tagger, path, file + " is missing or has changed");
    }
  }
  return folder;
}

TaggerFolder::TaggerFolder(fs::path path, Files files)
    : path_(std::move(path)),
      files_(std::move(files)),
      description_(upgrade(Artifact::tagger, file(manifest_file), path_)) {
  try {
    manifest_ = Manifest::parse(description_, path_);
  } catch (const Json::exception& problem) {
    throw damaged(Artifact::tagger, path_, problem.what());
  }
}

const std::string& TaggerFolder::file(const std::string& name) const {
  const auto found = files_.find(name);
  if (found == files_.end()) throw damaged(Artifact::tagger, path_, "it has no " + name);
  return found->second;
}

std::vector<std::uint64_t> TaggerFolder::seen(const std::string& name) const {
  if (!files_.contains(name)) return {};
  std::vector<std::uint64_t> hashes(file(name).size() / sizeof(std::uint64_t));
  if (!hashes.empty())
    std::memcpy(hashes.data(), file(name).data(), hashes.size() * sizeof hashes[0]);
  return hashes;
}

void TaggerFolder::check_takes_towers(const std::string& origin) const {
  if (description_.value("/provenance/made_up_towers"_json_pointer, Json()) != true) return;
  throw Error(origin,
              "the tagger " + path_.string() +
                  " learnt from the reference set, whose constituents are far finer than "
                  "a calorimeter's towers. Train or calibrate it on jets of Delphes files.");
}

void TaggerFolder::check_fit(const JetDefinition& jets, const std::string& origin) const {
  const std::string remedy = manifest_.remedy_for(jets);
  if (remedy.empty()) return;
  throw Error(origin, "the jets do not fit the tagger " + path_.string() + ". It needs " + remedy +
                          (jets.btag.exists() ? "." : " (for arrays, give bjets)."));
}

}  // namespace toptag
