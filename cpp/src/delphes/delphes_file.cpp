#include "delphes/delphes_file.hpp"

#include <TObjString.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <format>
#include <nlohmann/json.hpp>

#include "base/input_files.hpp"
#include "delphes/remedies.hpp"
#include "delphes/skims.hpp"
#include "formats/object_names.hpp"

namespace toptag {
namespace {

/// After merging or skimming, the record no longer describes the file.
std::string generation_of(RootFile& file, std::int64_t entries) {
  const StoredObject* stored = find_object(file.objects(), generation_record);
  if (!stored || stored->type != TObjString::Class_Name()) return "null";
  const char* text = file.load<TObjString>(*stored).GetName();
  const auto record = nlohmann::json::parse(text, nullptr, false);
  return record.contains("events") && record["events"] == entries ? text : "null";
}

std::uint64_t fingerprint_of(RecordFile& file, const StoredObject& tree) {
  std::uint64_t hash = 0;
  for (const auto [position, bytes] :
       {ByteRange{0, file.header().begin}, {tree.position, tree.bytes}}) {
    hash = XXH3_64bits_withSeed(file.read_raw(position, bytes).data(), bytes, hash);
  }
  return hash;
}

/// The same file on a disk has one inode. Through servers it can have any URL, and goes by its name
/// and content.
class GivenFiles {
 public:
  void add(const DelphesFile& file) {
    const InputName& name = file.name();
    struct stat status{};
    if (!name.is_remote() && stat(name.path.c_str(), &status) == 0) {
      const auto [first, is_new] =
          on_disk_.try_emplace({status.st_dev, status.st_ino, file.fingerprint()}, file.path());
      if (!is_new) throw given_twice(file, first->second);
    }
    const auto [first, is_new] = anywhere_.try_emplace(
        {std::filesystem::path(name.path).filename(), file.fingerprint()}, name);
    if (!is_new && (name.is_remote() || first->second.is_remote())) {
      throw given_twice(file, first->second.shown());
    }
  }

 private:
  static Error given_twice(const DelphesFile& file, const std::string& first) {
    return {file.path(), "given twice (also as " + first + "). Name it once."};
  }
  std::map<std::tuple<dev_t, ino_t, std::uint64_t>, std::string> on_disk_;
  std::map<std::pair<std::string, std::uint64_t>, InputName> anywhere_;
};

}  // namespace

DelphesFile::DelphesFile(const std::filesystem::path& name,
                         const std::function<bool(const LeafSpec&)>& wanted, CheckIn check_in)
    : source_(std::make_shared<Source>(InputName::parse(name), std::move(check_in))),
      path_(source_->name.shown()) {
  const auto file = RootFile::open(source_);
  StoredTree tree = choose_tree(*file, source_->name);
  complete_event_branch(tree, path_);
  tree_ = tree.object.path;
  entries_ = tree.entries;
  fingerprint_ = fingerprint_of(file->records(), tree.object);
  generation_ = generation_of(*file, entries_);
  for (const StoredBranch& branch : tree.branches) {
    contents_.branches.push_back(branch.spec);
    auto& leaves = leaves_.emplace_back();
    for (const StoredLeaf& stored : branch.leaves) {
      LeafSpec spec{branch.spec, stored.member, stored.type};
      if (branch.is_gathered) spec.type = offered_type(spec);
      if (spec.type == kOther_t || !wanted(spec)) continue;
      if (stored.type == kOther_t) {
        throw Error(
            path_,
            std::format(
                "{} is not a plain list of numbers. Write it again without "
                "missing values (ak.drop_none) or inner lists, as float32, float64 or integers.",
                stored.name));
      }
      const auto [first, is_new] = leaves.try_emplace(spec.member, stored.locate());
      if (!is_new && branch.is_gathered) {
        throw Error(path_, std::format("both {} and {} could be Delphes' {}. Keep one of them.",
                                       first->second.name, stored.name, spec.name()));
      }
      contents_.leaves.insert(spec.name());
    }
  }
}

std::vector<std::int64_t> DelphesFile::boundaries() const {
  // The leaf with the fewest baskets starts one only where all the others do.
  const std::vector<std::int64_t>* fewest = nullptr;
  for (const auto& of_branch : leaves_) {
    for (const auto& [member, leaf] : of_branch) {
      if (!leaf.is_stored()) continue;
      if (!fewest || leaf.first_entries.size() < fewest->size()) fewest = &leaf.first_entries;
    }
  }
  return fewest ? *fewest : std::vector{entries_};
}

const Leaf& DelphesFile::leaf(const LeafSpec& spec) const {
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    if (!contents_.branches[i].fits(spec.branch)) continue;
    const auto found = leaves_[i].find(spec.member);
    if (found != leaves_[i].end()) return found->second;
  }
  Contents without = contents_;
  without.leaves.erase(spec.name());
  throw Error(path_, missing_parts({&spec, 1}, without));
}

std::vector<DelphesFile> open_delphes_files(std::span<const std::string> names, Progress& progress,
                                            const std::function<bool(const LeafSpec&)>& wanted) {
  const CheckIn check_in = [&progress] { progress.check_in(); };
  std::vector<DelphesFile> files;
  GivenFiles given;
  progress.expect(1);  // It reports nothing, and so cannot be stopped, while it expects nothing.
  for (const std::string& name : input_files(names, check_in)) {
    given.add(files.emplace_back(name, wanted, check_in));
    progress.expect(files.back().entries());
    progress.check_in();
  }
  progress.expect(-1);
  return files;
}

}  // namespace toptag
