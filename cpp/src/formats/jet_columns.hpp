// The one list of what is stored of a jet. Writing, reading and scoring all go by it.
#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include "formats/json.hpp"
#include "formats/table.hpp"
#include "toptag/jet_definition.hpp"

namespace toptag {

template <class Item, class T>
struct Field {
  using Value = T;
  const char* name;
  T Item::* member;
  const char* leaf;          ///< Its name in Delphes' classes.
  bool tracks_only = false;  ///< Towers have no such field.
};

/// A new field of constituents is a member of `Constituent` and a row here.
inline constexpr std::tuple constituent_fields{
    Field<Constituent, float>{"pt", &Constituent::pt, "PT"},
    Field<Constituent, float>{"eta", &Constituent::eta, "Eta"},
    Field<Constituent, float>{"phi", &Constituent::phi, "Phi"},
    Field<Constituent, std::int8_t>{"charge", &Constituent::charge, "Charge", true}};

inline constexpr std::tuple momentum_fields{
    Field<Momentum, float>{"pt", &Momentum::pt, "PT"},
    Field<Momentum, float>{"eta", &Momentum::eta, "Eta"},
    Field<Momentum, float>{"phi", &Momentum::phi, "Phi"},
    Field<Momentum, float>{"mass", &Momentum::mass, "Mass"}};

template <class Item, class Visit>
void for_each_field(Visit visit) {
  const auto visit_all = [&](const auto&... fields) { (visit(fields), ...); };
  if constexpr (std::is_same_v<Item, Constituent>) {
    std::apply(visit_all, constituent_fields);
  } else {
    std::apply(visit_all, momentum_fields);
  }
}

/// A list that each jet has. A jet file holds its lengths as n_NAME, and its fields as NAME_FIELD.
template <class ItemType>
struct Collection {
  using Item = ItemType;
  std::string name;
  std::optional<View> view;  ///< It exists only where this view is built.
  std::function<std::span<const Item>(const Jet&)> of;

  bool has(const auto& field) const { return !field.tracks_only || view == View::eflow; }
};

inline std::string subjets_name(View view) { return std::string(name_of(view)) + "_subjet"; }
inline constexpr const char* bjets_name = "bjet";

template <class Visit>
void for_each_collection(Visit visit) {
  for (const View view : all_views) {
    visit(Collection<Constituent>{std::string(name_of(view)), view, [view](const Jet& jet) {
                                    return std::span(jet.view(view).constituents);
                                  }});
    visit(Collection<Momentum>{subjets_name(view), view, [view](const Jet& jet) {
                                 return std::span(jet.view(view).subjets);
                               }});
  }
  visit(Collection<Momentum>{bjets_name, {}, [](const Jet& jet) { return std::span(jet.bjets); }});
}

/// The names of collections, each with those of its fields.
using CollectionFields = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// A number that each jet has. A BDT can read any of them.
struct JetColumn {
  std::string name;
  std::function<float(const Jet&)> of;
};
const std::vector<JetColumn>& jet_columns();
/// Null for an unknown name.
const JetColumn* jet_column(std::string_view name);

/// Adds what a jet file stores of the jets themselves.
void add_jet_columns(Table& table, std::span<const Jet* const> jets,
                     const JetDefinition& definition);
/// The entries of a jet file's record that say what its columns mean.
Json jet_file_schema(const JetDefinition& definition);

}  // namespace toptag
