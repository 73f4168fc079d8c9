#include "delphes/delphes_file.hpp"

namespace toptag {
namespace {

constexpr std::int64_t read_ahead_bytes = 8 << 20, large_basket_bytes = 4 << 20;

std::int64_t stored_bytes(const Leaf& leaf, std::size_t basket) {
  std::int64_t bytes = 0;
  for (const ByteRange& range : leaf.ranges(basket)) bytes += range.bytes;
  return bytes;
}

}  // namespace

LeafReader& LeafReaders::operator[](const LeafSpec& spec) {
  const Leaf& leaf = file_.leaf(spec);
  if (branch_of_.try_emplace(&leaf, spec.branch.name).second && file_.name().is_remote()) {
    for (std::size_t i = 0; i < leaf.first_entries.size(); ++i)
      stored_bytes_ += stored_bytes(leaf, i);
  }
  const auto load_basket = [this, &leaf](std::int64_t entry, std::shared_ptr<Basket>& basket) {
    load(leaf, entry, basket);
  };
  return readers_.try_emplace({&leaf, spec.type}, leaf, spec.type, file_.path(), load_basket)
      .first->second;
}

// Only for the branches that have been read from, since a pass over the weights needs no others.
// The spans of entries are the same for all threads, which therefore share what they fetch.
void LeafReaders::read_ahead(const Leaf& needed, std::int64_t entry) {
  branches_read_.insert(branch_of_[&needed]);
  const std::int64_t span =
      file_.entries() / (1 + std::max<std::int64_t>(stored_bytes_, 0) / read_ahead_bytes) + 1;
  const std::int64_t last = (entry / span + 1) * span - 1;
  std::vector<ByteRange> ranges;
  for (const auto& [leaf, branch] : branch_of_) {
    if (!leaf->is_stored() || !branches_read_.contains(branch)) continue;
    for (std::size_t i = leaf->basket_at(entry), end = leaf->basket_at(last); i <= end; ++i) {
      std::ranges::copy(leaf->ranges(i), std::back_inserter(ranges));
    }
  }
  records_->read_ahead(std::move(ranges));
}

void LeafReaders::load(const Leaf& leaf, std::int64_t entry, std::shared_ptr<Basket>& basket) {
  if (!records_) records_.emplace(file_.source_);
  const std::size_t index = leaf.basket_at(entry);
  const auto is_far = [&](ByteRange range) {
    return records_->holds(range) && records_->is_far(range);
  };
  if (std::ranges::any_of(leaf.ranges(index), is_far)) read_ahead(leaf, entry);
  if (stored_bytes(leaf, index) < large_basket_bytes) {
    if (!basket || basket->is_shared) basket = std::make_shared<Basket>();
    return leaf.read(index, *records_, *basket);
  }
  basket.reset();
  std::unique_lock finding(file_.large_->mutex);
  auto& [unpacking, shared] = file_.large_->all[{&leaf, index}];
  finding.unlock();
  const std::lock_guard lock(unpacking);
  if ((basket = shared.lock())) return;
  basket = std::make_shared<Basket>();
  leaf.read(index, *records_, *basket);
  basket->is_shared = true;
  shared = basket;
}

}  // namespace toptag
