#include "formats/jet_columns.hpp"

#include <algorithm>

#include "formats/classes.hpp"

namespace toptag {

const std::vector<JetColumn>& jet_columns() {
  static const auto columns = [] {
    std::vector<JetColumn> all{{"pt", [](const Jet& jet) { return jet.momentum.pt; }},
                               {"eta", [](const Jet& jet) { return jet.momentum.eta; }},
                               {"phi", [](const Jet& jet) { return jet.momentum.phi; }},
                               {"softdrop_mass", &Jet::softdrop_mass},
                               {"rho", &Jet::rho},
                               {"pile_up", &Jet::pile_up}};
    for (std::size_t i = 0; i < feature_names.size(); ++i) {
      all.push_back(
          {std::string(feature_names[i]), [i](const Jet& jet) { return jet.features[i]; }});
    }
    return all;
  }();
  return columns;
}

const JetColumn* jet_column(std::string_view name) {
  const auto found = std::ranges::find(jet_columns(), name, &JetColumn::name);
  return found == jet_columns().end() ? nullptr : &*found;
}

void add_jet_columns(Table& table, std::span<const Jet* const> jets,
                     const JetDefinition& definition) {
  table.add("rank", jets, &Jet::rank);
  for (const JetColumn& column : jet_columns()) {
    table.add(column.name, jets, [&](const Jet* jet) { return column.of(*jet); });
  }
  for_each_collection([&]<class Item>(const Collection<Item>& collection) {
    if (collection.view && !definition.has(*collection.view)) return;
    const std::string counter = "n_" + collection.name;
    std::vector<Item> items;
    table.add(counter, jets, [&](const Jet* jet) -> std::int32_t {
      const std::span<const Item> own = collection.of(*jet);
      items.insert(items.end(), own.begin(), own.end());
      return own.size();
    });
    for_each_field<Item>([&](const auto& field) {
      if (!collection.has(field, definition)) return;
      table.add_lists(collection.name + "_" + field.name, counter, items, field.member);
    });
  });
}

Json jet_file_schema(const JetDefinition& definition) {
  Json schema{{"definition", definition},
              {"features", feature_names},
              {"origins", origin_names},
              {"kinds", kind_names}};
  for (const JetClass& each : jet_classes) schema["classes"].push_back(each.name);
  for_each_collection([&]<class Item>(const Collection<Item>& collection) {
    if (collection.view && !definition.has(*collection.view)) return;
    for_each_field<Item>([&](const auto& field) {
      if (collection.has(field, definition))
        schema["collections"][collection.name].push_back(field.name);
    });
  });
  return schema;
}

}  // namespace toptag
