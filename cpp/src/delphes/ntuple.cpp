#include "delphes/ntuple_layout.hpp"
#include "delphes/stored_tree.hpp"

namespace toptag {
namespace {

/// What lies between the top of an RNTuple and one of its fields.
struct Lineage {
  std::string name;
  std::optional<std::uint32_t> ends;  ///< The column of the one list on the way.
  std::int64_t repeats = 1;
  bool is_readable = true;
};

Lineage extend(Lineage lineage, const NtupleLayout::Field& field, const NtupleLayout& layout) {
  constexpr std::size_t longest_name = 1000;
  constexpr std::int64_t longest_array = 1 << 20;
  if (field.name != "_0") lineage.name += (lineage.name.empty() ? "" : ".") + field.name;
  if (lineage.name.size() > longest_name) lineage.name.resize(longest_name);
  if (field.role == field.collection) {
    const auto* encoding = field.columns.size() == 1 ? &layout.columns[field.columns[0]] : nullptr;
    lineage.is_readable &=
        !lineage.ends && lineage.repeats == 1 && encoding && *encoding && (*encoding)->is_offset;
    if (lineage.is_readable) lineage.ends = field.columns[0];
  }
  lineage.repeats =
      std::min(lineage.repeats * std::min(field.repeats, longest_array), longest_array);
  lineage.is_readable &=
      field.role <= field.record && lineage.repeats > 0 && lineage.repeats < longest_array;
  return lineage;
}

Leaf locate_pages(const NtupleLayout& layout, const Lineage& lineage, std::uint32_t column) {
  const Encoding& encoding = *layout.columns[column];
  Leaf leaf{lineage.name, encoding.type, Leaf::Form::pages, lineage.repeats * encoding.bytes(),
            layout.first_entries};
  for (const auto& of_cluster : layout.pages) {
    const auto pages = [&](std::uint32_t of) {
      return Pages{*layout.columns[of],
                   of < of_cluster.size() ? of_cluster[of] : std::vector<Page>()};
    };
    leaf.clusters.push_back({pages(column), lineage.ends.transform(pages)});
  }
  return leaf;
}

}  // namespace

StoredTree read_ntuple(RecordFile& file, const StoredObject& stored) {
  const auto layout = std::make_shared<const NtupleLayout>(file, stored);
  StoredTree found{layout->first_entries.back()};
  std::vector<Lineage> lineages;
  for (const NtupleLayout::Field& field : layout->fields) {
    const Lineage above = field.parent < lineages.size() ? lineages[field.parent] : Lineage();
    const Lineage& lineage = lineages.emplace_back(extend(above, field, *layout));
    if (field.role != field.plain || field.columns.empty()) continue;
    const std::uint32_t column = field.columns[0];
    const std::optional<Encoding>& encoding = layout->columns[column];
    const bool is_numbers =
        lineage.is_readable && field.columns.size() == 1 && encoding && !encoding->is_offset;
    found.columns.push_back({lineage.name, is_numbers ? encoding->type : kOther_t,
                             [=] { return locate_pages(*layout, lineage, column); }});
  }
  return found;
}

}  // namespace toptag
