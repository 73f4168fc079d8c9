#include "formats/jet_batch.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace toptag {

JetBatch::JetBatch(View view, double radius, std::span<const Jet* const> jets,
                   const CollectionFields& collections)
    : JetBatch(view, radius, jets.size()) {
  for_each_collection([&]<class Item>(const Collection<Item>& collection) {
    if (!std::ranges::count(collections, collection.name, [](auto& c) { return c.first; })) return;
    Lists<Item> lists;
    for (const Jet* jet : jets) lists.push_back(collection.of(*jet));
    collections_[collection.name] = std::move(lists);
  });
}

JetViewRef JetBatch::jet(std::size_t row) const {
  return {list<Constituent>(name_of(view_), row), list<Momentum>(subjets_name(view_), row)};
}

JetBatch JetBatch::take(std::span<const std::int64_t> rows) const {
  JetBatch selection(view_, radius_, rows.size());
  selection.stores_ = stores_;
  for (const auto& [name, collection] : collections_) {
    const auto select = [&]<class Item>(const Lists<Item>& lists) {
      Lists<Item> taken;
      taken.reserve(rows.size());
      for (const std::int64_t row : rows) taken.push_back(lists.at(row));
      selection.collections_[name] = std::move(taken);
    };
    std::visit(select, collection);
  }
  return selection;
}

JetBatch JetBatch::copy() const {
  JetBatch own(view_, radius_, size_);
  for (const auto& [name, collection] : collections_) {
    const auto gather = [&]<class Item>(const Lists<Item>& lists) {
      std::vector<std::int32_t> counts;
      for (const auto list : lists) counts.push_back(list.size());
      std::vector<Item> items;
      items.reserve(std::reduce(counts.begin(), counts.end(), std::size_t{0}));
      for (const auto list : lists) items.insert(items.end(), list.begin(), list.end());
      own.set(name, counts, std::move(items));
    };
    std::visit(gather, collection);
  }
  return own;
}

void JetBatch::extend(const JetBatch& other) {
  if (other.size_ == 0) return;
  if (size_ == 0) {
    *this = other;
    return;
  }
  for (auto& [name, collection] : collections_) {
    const auto append = [&]<class Item>(Lists<Item>& lists) {
      const auto& more = std::get<Lists<Item>>(other.collections_.at(name));
      lists.insert(lists.end(), more.begin(), more.end());
    };
    std::visit(append, collection);
  }
  stores_.insert(stores_.end(), other.stores_.begin(), other.stores_.end());
  size_ += other.size_;
}

std::uint64_t JetBatch::checksum() const {
  std::uint64_t hash = hashed(0, radius_);
  const auto fold = [&]<class Item>(const Lists<Item>& lists) {
    for (const auto list : lists) {
      hash = hashed(hash, list.size());
      for (const Item& item : list) {
        for_each_field<Item>([&](const auto& field) { hash = hashed(hash, item.*field.member); });
      }
    }
  };
  for (const auto& [name, collection] : collections_) std::visit(fold, collection);
  return hash;
}

}  // namespace toptag
