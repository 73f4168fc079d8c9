#include "jobs/tree_writer.hpp"

#include <TTree.h>
#include <libdeflate.h>

#include <algorithm>

namespace toptag {
namespace {

// Clusters of this size bound the memory that ROOT gives to baskets.
constexpr Long64_t cluster_bytes = 8 << 20;

template <class T>
constexpr char type_code() {
  if (std::is_same_v<T, Flag>) return 'O';
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? 'F' : 'D';
  if (std::is_unsigned_v<T>) return 'l';
  return sizeof(T) == 1 ? 'B' : sizeof(T) == 4 ? 'I' : 'L';
}

}  // namespace

class TreeWriter::Sink {
 public:
  virtual ~Sink() = default;
  virtual std::span<const std::byte> start(const Column& column) = 0;
  /// Puts the column's next row where its branch reads it.
  virtual void stage() = 0;
};

template <class T>
class TreeWriter::TypedSink final : public Sink {
 public:
  TypedSink(TTree& tree, const Column& column, const std::int32_t* length, Lists lists)
      : length_(length), as_vector_(length && lists == Lists::vectors), array_(1) {
    const std::string leaf =
        column.name + (length ? "[" + column.counter + "]/" : "/") + type_code<T>();
    branch_ = as_vector_ ? tree.Branch(column.name.c_str(), &vector_)
                         : tree.Branch(column.name.c_str(), static_cast<void*>(array_.data()),
                                       leaf.c_str());
  }
  const T* staged() const { return array_.data(); }

  std::span<const std::byte> start(const Column& column) override {
    const std::span values = std::get<std::vector<T>>(column.values);
    next_ = values.data();
    return std::as_bytes(values);
  }

  void stage() override {
    const std::size_t count = length_ ? *length_ : 1;
    if (as_vector_) {
      vector_.resize(count);
      for (std::size_t i = 0; i < count; ++i) vector_[i] = static_cast<Stored>(next_[i]);
    } else {
      if (count > array_.size()) {
        array_.resize(2 * count);
        branch_->SetAddress(array_.data());
      }
      std::copy_n(next_, count, array_.begin());
    }
    next_ += count;
  }

 private:
  using Stored = std::conditional_t<std::is_same_v<T, Flag>, bool, T>;
  const std::int32_t* length_;
  bool as_vector_;
  std::vector<T> array_;
  std::vector<Stored> vector_;
  TBranch* branch_;
  const T* next_ = nullptr;
};

TreeWriter::TreeWriter(RootFile& file, const char* name, const Table& layout, Lists lists)
    : file_(file), tree_(new TTree(name, "", 99, &file)) {
  tree_->SetImplicitMT(false);  // Baskets then lie in the same order at any thread count.
  tree_->SetAutoSave(0);
  tree_->SetAutoFlush(-cluster_bytes);
  for (const Column& column : layout.columns) {
    checksums_[column.name] = 0;
    const std::int32_t* length = nullptr;
    if (!column.counter.empty()) {
      const auto counter = std::ranges::find(layout.columns, column.counter, &Column::name);
      const Sink& sink = *sinks_.at(counter - layout.columns.begin());
      length = dynamic_cast<const TypedSink<std::int32_t>&>(sink).staged();
    }
    std::visit(
        [&]<class T>(const std::vector<T>&) {
          sinks_.push_back(std::make_unique<TypedSink<T>>(*tree_, column, length, lists));
        },
        column.values);
  }
}

TreeWriter::~TreeWriter() = default;

void TreeWriter::fill(const Table& table) {
  for (std::size_t i = 0; i < sinks_.size(); ++i) {
    const Column& column = table.columns.at(i);
    const auto bytes = sinks_[i]->start(column);
    std::uint32_t& checksum = checksums_[column.name];
    if (!bytes.empty()) checksum = libdeflate_crc32(checksum, bytes.data(), bytes.size());
  }
  const std::size_t rows =
      std::visit([](const auto& values) { return values.size(); }, table.columns.front().values);
  for (std::size_t row = 0; row < rows; ++row) {
    for (const auto& sink : sinks_) sink->stage();
    tree_->Fill();
    file_.check();
  }
}

}  // namespace toptag
