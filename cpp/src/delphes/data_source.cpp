#include "delphes/data_source.hpp"

#include <ROOT/RDF/RSampleInfo.hxx>
#include <ROOT/RDF/Utils.hxx>
#include <ROOT/RVec.hxx>
#include <algorithm>
#include <format>

namespace toptag {
namespace {

using ROOT::Detail::RDF::RColumnReaderBase;

constexpr std::int64_t min_block = 100, frame_block = 10'000;
constexpr std::string_view array_members[]{"Edges", "FracPt", "Tau"};

std::vector<Block> plan_blocks(std::span<const DelphesFile> files, std::int64_t max_block) {
  std::vector<Block> blocks;
  for (std::size_t file = 0; file < files.size(); ++file) {
    std::int64_t begin = 0;
    for (const std::int64_t boundary : files[file].boundaries()) {
      if (boundary - begin < min_block && boundary < files[file].entries()) continue;
      for (auto parts = (boundary - begin + max_block - 1) / max_block; parts > 0; --parts) {
        const std::int64_t end = begin + (boundary - begin) / parts;
        blocks.push_back({file, begin, end});
        begin = end;
      }
    }
  }
  return blocks;
}

/// Delphes 3.4 and skims can lack the pile-up flag that a frame's other files have. No track is
/// flagged then, as in the commands. This gives the leaf that tells how many tracks there are.
std::optional<LeafSpec> counter_for_missing_flag(const LeafSpec& leaf,
                                                 const DelphesFile* file = nullptr) {
  if (leaf.member != "IsRecoPU" || (file && file->contents().has(leaf))) return {};
  return LeafSpec{leaf.branch, "Eta"};
}

/// QCD samples are often stored without the generator's record, and then have no particles.
bool lacks_record(const LeafSpec& leaf, const DelphesFile& file) {
  return leaf.branch.class_name == branches::particle.class_name &&
         !file.contents().has(leaf.branch);
}

class CursorReader final : public RColumnReaderBase {
 public:
  explicit CursorReader(Cursor& cursor) : cursor_(cursor) {}

 private:
  void* GetImpl(Long64_t) override { return &cursor_; }
  Cursor& cursor_;
};

/// `Value` is an RVec, which then refers to the leaf's values, or the int that counts them.
template <class Value>
class LeafColumnReader final : public RColumnReaderBase {
 public:
  LeafColumnReader(Cursor& cursor, LeafSpec leaf) : cursor_(cursor), leaf_(std::move(leaf)) {}

 private:
  void* GetImpl(Long64_t) override {
    const std::shared_ptr<LeafReaders>& leaves = cursor_.leaves();
    if (leaves_.owner_before(leaves) || leaves.owner_before(leaves_)) {
      const std::optional counter = counter_for_missing_flag(leaf_, &leaves->file());
      reader_ = lacks_record(leaf_, leaves->file()) ? nullptr : &(*leaves)[counter.value_or(leaf_)];
      gives_zeros_ = counter.has_value();
      leaves_ = leaves;
    }
    const LeafValues values = reader_ ? (*reader_)[cursor_.entry] : LeafValues{};
    if constexpr (std::is_same_v<Value, int>) {
      return &value_.emplace(values.size);
    } else {
      if (gives_zeros_) return &value_.emplace(values.size);
      const std::span items = values.as<typename Value::value_type>();
      return &value_.emplace(const_cast<Value::value_type*>(items.data()), items.size());
    }
  }

  Cursor& cursor_;
  LeafSpec leaf_;
  std::weak_ptr<LeafReaders> leaves_;
  LeafReader* reader_ = nullptr;
  bool gives_zeros_ = false;
  std::optional<Value> value_;
};

}  // namespace

const std::shared_ptr<LeafReaders>& Cursor::leaves() {
  const DelphesFile& file = files_[block.file];
  if (!leaves_ || &leaves_->file() != &file) leaves_ = std::make_shared<LeafReaders>(file);
  return leaves_;
}

DelphesSource::DelphesSource(std::span<const std::string> paths)
    : files_(own_files_), max_block_(frame_block), in_order_(false) {
  // Where all leaves of a thousand files lie would fill the memory, so that waits for Initialize.
  own_files_ = open_delphes_files(paths, progress_, [&](const LeafSpec& leaf) {
    offer(leaf);
    return false;
  });
}

DelphesSource::DelphesSource(const std::vector<DelphesFile>& files, std::int64_t max_block)
    : files_(files), max_block_(max_block), in_order_(true), names_{cursor_column} {}

void DelphesSource::offer(const LeafSpec& leaf) {
  const auto add = [&](const std::string& name, bool counts) {
    const auto [place, is_new] = columns_.try_emplace(name, leaf, counts);
    if (!is_new) return;
    names_.push_back(name);
    // Each generator's events have a class of their own.
    if (leaf.branch.name == branches::event.name) place->second.leaf.branch = branches::event;
  };
  // An array such as Jet.Tau has several values for each object.
  if (!std::ranges::contains(array_members, leaf.member)) add(leaf.branch.name + "_size", true);
  add(leaf.name(), false);
}

void DelphesSource::SetNSlots(unsigned count) {
  RDataSource::SetNSlots(count);
  for (unsigned slot = 0; slot < count; ++slot) slots_.push_back({Cursor(files_)});
}

bool DelphesSource::HasColumn(std::string_view name) const {
  return std::ranges::contains(names_, name);
}

const DelphesSource::LeafColumn& DelphesSource::column(std::string_view name) const {
  const auto found = columns_.find(name);
  if (found == columns_.end()) throw Error(std::format("The files have no column {}.", name));
  return found->second;
}

std::string DelphesSource::GetTypeName(std::string_view name) const {
  if (name == cursor_column) return "toptag::Cursor";
  if (column(name).counts) return "Int_t";
  return std::format("ROOT::VecOps::RVec<{}>", TDataType::GetTypeName(column(name).leaf.type));
}

std::unique_ptr<RColumnReaderBase> DelphesSource::GetColumnReaders(unsigned slot,
                                                                   std::string_view name,
                                                                   const std::type_info& type) {
  Cursor& cursor = slots_[slot].cursor;
  if (name == cursor_column) return std::make_unique<CursorReader>(cursor);
  const auto& [leaf, counts] = column(name);
  std::unique_ptr<RColumnReaderBase> reader;
  const auto make = [&]<class Value>(Value) {
    if (type == typeid(Value)) reader = std::make_unique<LeafColumnReader<Value>>(cursor, leaf);
  };
  if (counts) {
    make(0);
  } else {
    visit_number_type(leaf.type, [&]<class T>(T) { make(ROOT::RVec<T>()); });
  }
  if (!reader) {
    throw Error(std::format("The column {} is of type {}, not {}. Read it as that.", name,
                            GetTypeName(name), ROOT::Internal::RDF::TypeID2TypeName(type)));
  }
  requested_more_ |= requested_.try_emplace(leaf.name(), leaf).second;
  if (const auto counter = counter_for_missing_flag(leaf)) {
    requested_more_ |= requested_.try_emplace(counter->name(), *counter).second;
  }
  return reader;
}

void DelphesSource::Initialize() {
  Finalize();  // A loop that an exception ended has left its files open.
  if (requested_more_) {
    for (DelphesFile& file : own_files_) {
      file = DelphesFile(file.name().text(),
                         [&](auto& leaf) { return requested_.contains(leaf.name()); });
      if (file.entries() == 0) continue;
      for (const auto& [name, leaf] : requested_) {  // So that none fails late.
        if (lacks_record(leaf, file)) continue;
        file.leaf(counter_for_missing_flag(leaf, &file).value_or(leaf));
      }
    }
    requested_more_ = false;
  }
  blocks_ = plan_blocks(files_, max_block_);
  // A thread that takes the next block, whatever range it was given, needs the ranges to be alike.
  const bool padded = in_order_ && slots_.size() > 1;
  starts_ = {0};
  for (const Block& block : blocks_) {
    starts_.push_back(starts_.back() + (padded ? max_block_ : block.end - block.begin));
  }
  taken_ = announced_ = 0;
}

std::vector<std::pair<ULong64_t, ULong64_t>> DelphesSource::GetEntryRanges() {
  std::vector<std::pair<ULong64_t, ULong64_t>> ranges;
  // On a single thread, RDataFrame renews its information about the sample once for each call.
  for (const std::size_t first = announced_; announced_ < blocks_.size(); ++announced_) {
    if (slots_.size() == 1 && blocks_[announced_].file != blocks_[first].file) break;
    ranges.emplace_back(starts_[announced_], starts_[announced_ + 1]);
  }
  return ranges;
}

std::size_t DelphesSource::block_at(ULong64_t entry) const {
  return std::ranges::upper_bound(starts_, entry) - starts_.begin() - 1;
}

void DelphesSource::InitSlot(unsigned slot, ULong64_t first_entry) {
  if (slots_.size() > 1) slots_[slot].cursor.block = blocks_[block_at(first_entry)];
}

ROOT::RDF::RSampleInfo DelphesSource::CreateSampleInfo(
    unsigned slot,
    const std::unordered_map<std::string, ROOT::RDF::Experimental::RSample*>&) const {
  if (announced_ == 0) return {};
  const Block& block = slots_.size() == 1 ? blocks_[announced_ - 1] : slots_[slot].cursor.block;
  const DelphesFile& file = files_[block.file];
  return {file.name().server + file.name().path + "/" + file.tree(), {0, file.entries()}};
}

bool DelphesSource::SetEntry(unsigned slot_number, ULong64_t entry) {
  auto& [cursor, first, end] = slots_[slot_number];
  if (entry < first || entry >= end) {
    const std::size_t range = block_at(entry);
    first = starts_[range];
    end = starts_[range + 1];
    cursor.block_number = in_order_ ? taken_++ : range;
    cursor.block = blocks_[cursor.block_number];
  }
  cursor.entry = cursor.block.begin + (entry - first);
  return cursor.entry < cursor.block.end;
}

void DelphesSource::Finalize() {
  for (Slot& slot : slots_) {
    slot.cursor.close();
    slot.first = slot.end = 0;
  }
}

}  // namespace toptag
