#include "toptag/jet_views.hpp"

#include <algorithm>
#include <numeric>

#include "toptag/error.hpp"

namespace toptag {
namespace {

template <class Item>
void distribute(const JetViews::Lists& lists, std::vector<JetView>& jets,
                std::vector<Item> JetView::* member) {
  const std::size_t total = std::reduce(lists.counts.begin(), lists.counts.end(), std::size_t{0});
  if (lists.counts.size() != jets.size() || lists.pt.size() != total || lists.eta.size() != total ||
      lists.phi.size() != total || (!lists.charge.empty() && lists.charge.size() != total) ||
      std::ranges::any_of(lists.counts, [](auto count) { return count < 0; })) {
    throw Error("The lists of a jet's constituents or subjets differ in length.");
  }
  for (std::size_t jet = 0, next = 0; jet < jets.size(); ++jet) {
    (jets[jet].*member).resize(lists.counts[jet]);
    for (Item& item : jets[jet].*member) {
      item = {lists.pt[next], lists.eta[next], lists.phi[next]};
      if constexpr (std::is_same_v<Item, Constituent>) {
        if (!lists.charge.empty()) item.charge = lists.charge[next];
      }
      ++next;
    }
  }
}

}  // namespace

JetViews::JetViews(View view, double radius, const Lists& constituents, const Lists& subjets)
    : JetViews(view, radius) {
  auto store = std::make_shared<std::vector<JetView>>(constituents.counts.size());
  distribute(constituents, *store, &JetView::constituents);
  distribute(subjets, *store, &JetView::subjets);
  for (const JetView& jet : *store) jets_.push_back(&jet);
  stores_.push_back(std::move(store));
}

JetViews JetViews::take(std::span<const std::int64_t> rows) const {
  JetViews selection(view_, radius_);
  selection.stores_ = stores_;
  for (const std::int64_t row : rows) selection.jets_.push_back(jets_.at(row));
  return selection;
}

void JetViews::extend(const JetViews& other) {
  jets_.insert(jets_.end(), other.jets_.begin(), other.jets_.end());
  stores_.insert(stores_.end(), other.stores_.begin(), other.stores_.end());
}

}  // namespace toptag
