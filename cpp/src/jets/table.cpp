#include "toptag/table.hpp"

namespace toptag {
namespace {

template <class List>
void add_collection(Table& table, const std::string& name, std::span<const Jet* const> jets,
                    List list_of) {
  using Item = std::remove_cvref_t<decltype(list_of(jets[0]))>::value_type;
  const std::string counter = "n_" + name;
  table.add(counter, jets, [&](const Jet* jet) -> std::int32_t { return list_of(jet).size(); });
  std::vector<Item> items;
  for (const Jet* jet : jets) items.insert(items.end(), list_of(jet).begin(), list_of(jet).end());
  table.add_lists(name + "_pt", counter, items, &Item::pt);
  table.add_lists(name + "_eta", counter, items, &Item::eta);
  table.add_lists(name + "_phi", counter, items, &Item::phi);
  if constexpr (std::is_same_v<Item, Momentum>) {
    table.add_lists(name + "_mass", counter, items, &Item::mass);
  } else if (name == "eflow") {
    table.add_lists(name + "_charge", counter, items, &Item::charge);
  }
}

}  // namespace

void add_jet_columns(Table& table, std::span<const Jet* const> jets, const JetSettings& settings) {
  table.add("rank", jets, &Jet::rank);
  table.add("pt", jets, [](const Jet* jet) { return jet->momentum.pt; });
  table.add("eta", jets, [](const Jet* jet) { return jet->momentum.eta; });
  table.add("phi", jets, [](const Jet* jet) { return jet->momentum.phi; });
  for (std::size_t i = 0; i < feature_names.size(); ++i) {
    table.add(std::string(feature_names[i]), jets,
              [&](const Jet* jet) { return jet->features[i]; });
  }
  for (const View view : {View::eflow, View::tower}) {
    if (!(view == View::eflow ? settings.eflow : settings.tower)) continue;
    const std::string name(view_names[static_cast<int>(view)]);
    add_collection(table, name, jets,
                   [&](const Jet* jet) -> auto& { return jet->view(view).constituents; });
    add_collection(table, name + "_subjet", jets,
                   [&](const Jet* jet) -> auto& { return jet->view(view).subjets; });
  }
  add_collection(table, "bjet", jets, [](const Jet* jet) -> auto& { return jet->bjets; });
}

}  // namespace toptag
