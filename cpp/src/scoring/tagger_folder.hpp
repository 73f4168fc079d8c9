#pragma once

#include <functional>
#include <map>

#include "scoring/manifest.hpp"

namespace toptag {

inline constexpr const char *manifest_file = "tagger.json", *onnx_file = "model.onnx",
                            *bdt_file = "bdt.xml", *events_file = "events.u64",
                            *jets_file = "jets.u64", *qcd_file = "qcd.i16";

/// A tagger folder's content, read and checked at once. Nothing that later happens to the folder
/// changes it.
class TaggerFolder {
 public:
  using Files = std::map<std::string, std::string>;
  /// Each interface brings the CRC-32 that it has at hand.
  using Crc32 = std::function<std::uint32_t(std::string_view)>;

  /// `name` is a folder, or the name of a shipped tagger.
  static TaggerFolder read(const std::string& name, const Crc32& crc32);
  /// From the `files` of one that was read before.
  TaggerFolder(std::filesystem::path path, Files files);

  const std::filesystem::path& path() const { return path_; }
  const Manifest& manifest() const { return manifest_; }
  /// All of tagger.json, in the current format.
  const Json& description() const { return description_; }
  const Files& files() const { return files_; }
  const std::string& file(const std::string& name) const;
  /// The sorted hashes in `events_file` or `jets_file`. A tagger without the file knows none.
  std::vector<std::uint64_t> seen(const std::string& name) const;

  /// Throws, calling the jets `origin`, unless the tagger can score jets of this definition.
  void check_fit(const JetDefinition& jets, const std::string& origin) const;
  /// Throws if it knows only the "towers" of a public data set, which no Delphes file has.
  void check_takes_towers(const std::string& origin) const;

 private:
  std::filesystem::path path_;
  Files files_;
  Json description_;
  Manifest manifest_;
};

}  // namespace toptag
