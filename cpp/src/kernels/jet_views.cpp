#include "toptag/jet_views.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "toptag/error.hpp"

namespace toptag {
namespace {

// The largest changes that blurring makes: to pT as a share of it, and to eta and phi.
constexpr float pt_blur = 0.08, track_blur = 0.004, neutral_blur = 0.018;

template <class Item, class Owner>
void distribute(const JetViews::Lists& lists, std::vector<JetViews::Entry>& jets,
                std::vector<Item> Owner::* member) {
  const std::size_t total = std::reduce(lists.counts.begin(), lists.counts.end(), std::size_t{0});
  if (lists.counts.size() != jets.size() || lists.pt.size() != total || lists.eta.size() != total ||
      lists.phi.size() != total || (!lists.charge.empty() && lists.charge.size() != total) ||
      (!lists.mass.empty() && lists.mass.size() != total) ||
      std::ranges::any_of(lists.counts, [](auto count) { return count < 0; })) {
    throw Error("The lists of a jet's constituents or subjets differ in length.");
  }
  for (std::size_t jet = 0, next = 0; jet < jets.size(); ++jet) {
    (jets[jet].*member).resize(lists.counts[jet]);
    for (Item& item : jets[jet].*member) {
      item = {lists.pt[next], lists.eta[next], lists.phi[next]};
      if constexpr (std::is_same_v<Item, Constituent>) {
        if (!lists.charge.empty()) item.charge = lists.charge[next];
      } else if (!lists.mass.empty()) {
        item.mass = lists.mass[next];
      }
      ++next;
    }
  }
}

}  // namespace

JetViews::JetViews(View view, double radius, const Lists& constituents, const Lists& subjets,
                   const Lists& bjets)
    : JetViews(view, radius) {
  std::vector<Entry> jets(constituents.counts.size());
  distribute(constituents, jets, &JetView::constituents);
  distribute(subjets, jets, &JetView::subjets);
  distribute(bjets, jets, &Entry::bjets);
  adopt(std::move(jets));
}

void JetViews::adopt(std::vector<Entry> jets) {
  stores_.push_back(std::make_shared<std::vector<Entry>>(std::move(jets)));
  for (const Entry& jet : *stores_.back()) jets_.push_back(&jet);
}

JetViews JetViews::blurred(std::uint64_t seed) const {
  std::minstd_rand random(seed);
  std::uniform_real_distribution<float> noise(-1, 1);
  std::vector<Entry> jets;
  for (const Entry* jet : jets_) {
    const int sign = noise(random) < 0 ? -1 : 1;
    for (Constituent& c : jets.emplace_back(*jet).constituents) {
      const float angle = c.charge ? track_blur : neutral_blur;
      c.pt *= 1 + pt_blur * noise(random);
      c.eta += angle * noise(random);
      c.phi += angle * noise(random);
      c.charge *= sign;
    }
  }
  JetViews copy(view_, radius_);
  copy.adopt(std::move(jets));
  return copy;
}

JetViews JetViews::take(std::span<const std::int64_t> rows) const {
  JetViews selection(view_, radius_);
  selection.stores_ = stores_;
  for (const std::int64_t row : rows) selection.jets_.push_back(jets_.at(row));
  return selection;
}

JetViews JetViews::copy() const {
  std::vector<Entry> jets;
  jets.reserve(jets_.size());
  for (const Entry* jet : jets_) jets.push_back(*jet);
  JetViews copy(view_, radius_);
  copy.adopt(std::move(jets));
  return copy;
}

void JetViews::extend(const JetViews& other) {
  jets_.insert(jets_.end(), other.jets_.begin(), other.jets_.end());
  stores_.insert(stores_.end(), other.stores_.begin(), other.stores_.end());
}

}  // namespace toptag
