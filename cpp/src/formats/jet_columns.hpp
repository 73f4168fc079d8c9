// The one list of what is stored of a jet. Writing, reading and scoring all go by it.
#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include "formats/json.hpp"
#include "formats/table.hpp"
#include "toptag/jet_definition.hpp"

namespace toptag {

/// Which constituents have a field: all, those of the eflow view, or its measured tracks.
enum class Presence { always, eflow, measured };

inline bool is_stored(Presence presence, bool is_eflow, const JetDefinition& definition) {
  return presence == Presence::always ||
         (is_eflow && (presence == Presence::eflow || definition.impact_parameters));
}

template <class Item, class T>
struct Field {
  using Value = T;
  const char* name;
  T Item::* member;
  std::string_view leaf;  ///< Its name in Delphes' classes, if it is copied from there.
  Presence presence = Presence::always;
};

/// A new field of constituents is a member of `Constituent` and a row here.
inline constexpr std::tuple constituent_fields{
    Field{"pt", &Constituent::pt, "PT"},
    Field{"eta", &Constituent::eta, "Eta"},
    Field{"phi", &Constituent::phi, "Phi"},
    Field{"charge", &Constituent::charge, "Charge", Presence::eflow},
    Field{"kind", &Constituent::kind, "", Presence::eflow},
    Field{"d0", &Constituent::d0, "D0", Presence::measured},
    Field{"dz", &Constituent::dz, "DZ", Presence::measured},
    Field{"d0_error", &Constituent::d0_error, "ErrorD0", Presence::measured},
    Field{"dz_error", &Constituent::dz_error, "ErrorDZ", Presence::measured}};

/// The meaning of each code of `Constituent::Kind`.
inline constexpr std::array<std::string_view, 6> kind_names{
    "unknown", "charged hadron", "neutral hadron", "photon", "electron", "muon"};

inline constexpr std::tuple momentum_fields{
    Field{"pt", &Momentum::pt, "PT"}, Field{"eta", &Momentum::eta, "Eta"},
    Field{"phi", &Momentum::phi, "Phi"}, Field{"mass", &Momentum::mass, "Mass"}};

inline constexpr std::tuple small_jet_fields{Field{"tags", &SmallJet::tags},
                                             Field{"flavour", &SmallJet::flavour}};

template <class Item, class Visit>
void for_each_field(Visit visit) {
  const auto visit_all = [&](const auto&... fields) { (visit(fields), ...); };
  if constexpr (std::is_same_v<Item, Constituent>) std::apply(visit_all, constituent_fields);
  if constexpr (std::is_base_of_v<Momentum, Item>) std::apply(visit_all, momentum_fields);
  if constexpr (std::is_same_v<Item, SmallJet>) std::apply(visit_all, small_jet_fields);
}

/// A list that each jet has. A jet file holds its lengths as n_NAME, and its fields as NAME_FIELD.
template <class ItemType>
struct Collection {
  using Item = ItemType;
  std::string name;
  std::optional<View> view;  ///< It exists only where this view is built.
  std::function<std::span<const Item>(const Jet&)> of;

  bool has(const auto& field, const JetDefinition& definition) const {
    return is_stored(field.presence, view == View::eflow, definition);
  }
};

inline std::string subjets_name(View view) { return std::string(name_of(view)) + "_subjet"; }
inline constexpr const char* bjets_name = "bjet";
inline constexpr const char* small_jets_name = "small_jet";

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
  visit(Collection<SmallJet>{
      small_jets_name, {}, [](const Jet& jet) { return std::span(jet.small_jets); }});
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
