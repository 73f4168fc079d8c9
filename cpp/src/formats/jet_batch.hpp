#pragma once

#include <map>
#include <memory>
#include <numeric>
#include <variant>

#include "formats/jet_columns.hpp"
#include "toptag/error.hpp"

namespace toptag {

/// Some of the collections of many jets: those that one network reads. Selections and
/// concatenations share the items.
class JetBatch {
 public:
  template <class Item>
  using Lists = std::vector<std::span<const Item>>;

  /// Of `size` jets, as yet without collections. Its constituents will be those of `view`.
  JetBatch(View view, double radius, std::size_t size = 0)
      : view_(view), radius_(radius), size_(size) {}
  /// Refers to the named collections of `jets`, which must outlive it.
  JetBatch(View view, double radius, std::span<const Jet* const> jets,
           const CollectionFields& collections);

  /// Adds or replaces a collection: each jet's number of items, and the items end to end.
  template <class Item>
  void set(const std::string& name, std::span<const std::int32_t> counts, std::vector<Item> items);
  /// The same, from a function that appends the items of a row to a vector.
  template <class Item, class Append>
  void rebuild(std::string_view name, Append append);

  View view() const { return view_; }
  double radius() const { return radius_; }
  std::size_t size() const { return size_; }

  bool has(std::string_view name) const { return collections_.contains(name); }
  void erase(const std::string& name) { collections_.erase(name); }
  /// A collection that the batch lacks is empty in every jet.
  template <class Item>
  std::span<const Item> list(const std::string_view name, std::size_t row) const {
    const auto found = collections_.find(name);
    if (found == collections_.end()) return {};
    return std::get<Lists<Item>>(found->second)[row];
  }
  JetViewRef jet(std::size_t row) const;

  JetBatch take(std::span<const std::int64_t> rows) const;
  /// The same jets, without keeping those that they were taken from in memory.
  JetBatch copy() const;
  /// Appends jets that have the same collections.
  void extend(const JetBatch& other);
  /// A hash of every value.
  std::uint64_t checksum() const;

 private:
  View view_;
  double radius_;
  std::size_t size_;
  std::map<std::string, std::variant<Lists<Constituent>, Lists<Momentum>, Lists<SmallJet>>,
           std::less<>>
      collections_;
  std::vector<std::shared_ptr<const void>> stores_;
};

template <class Item>
void JetBatch::set(const std::string& name, std::span<const std::int32_t> counts,
                   std::vector<Item> items) {
  const Error uneven("The lists of the collection " + name + " differ in length.");
  if (counts.size() != size_) throw uneven;
  const auto store = std::make_shared<const std::vector<Item>>(std::move(items));
  std::span<const Item> rest = *store;
  Lists<Item> lists;
  lists.reserve(size_);
  for (const std::size_t count : counts) {
    if (count > rest.size()) throw uneven;
    lists.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  if (!rest.empty()) throw uneven;
  collections_[name] = std::move(lists);
  stores_.push_back(store);
}

template <class Item, class Append>
void JetBatch::rebuild(std::string_view name, Append append) {
  std::vector<std::int32_t> counts;
  std::vector<Item> items;
  for (std::size_t row = 0; row < size_; ++row) {
    const std::size_t before = items.size();
    append(row, items);
    counts.push_back(items.size() - before);
  }
  set(std::string(name), counts, std::move(items));
}

}  // namespace toptag
