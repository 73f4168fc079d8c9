#include "delphes/contents.hpp"

#include <algorithm>

#include "formats/jet_columns.hpp"
#include "formats/object_names.hpp"

namespace toptag {

Contents Contents::of_columns(std::span<const std::string> columns) {
  Contents contents{{}, {columns.begin(), columns.end()}};
  for (const std::string& column : columns) {
    const std::string name = column.substr(0, column.find('.'));
    if (name == column || std::ranges::contains(contents.branches, name, &BranchSpec::name)) {
      continue;
    }
    const auto has = [&](const char* member) { return contents.leaves.contains(name + member); };
    const bool is_jet = has(".BTag") || has(".Flavor") || has(".TauTag");
    // A file can hold jets and particles under one name.
    if (is_jet) contents.branches.push_back({name, "Jet"});
    if (!is_jet || has(".D1")) contents.branches.push_back({name, has(".D1") ? "GenParticle" : ""});
  }
  return contents;
}

// A file can hold two branches of one name.
bool Contents::has(const BranchSpec& wanted) const {
  return std::ranges::any_of(branches, [&](const BranchSpec& own) { return own.fits(wanted); });
}

std::vector<BranchSpec> Contents::eflow() const {
  using namespace branches;
  if (has(candidate) && !(has(track) && has(photon) && has(hadron))) return {candidate};
  return {track, photon, hadron};
}

bool Contents::has_eflow() const {
  return std::ranges::any_of(eflow(), [&](const BranchSpec& branch) { return has(branch); });
}

bool is_read_by_jobs(const LeafSpec& leaf) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> members) {
    return std::ranges::contains(members, leaf.member);
  };
  if (leaf.branch.name == branches::event.name) return is_one_of({"Number", "Weight"});
  if (leaf.branch.name == shared_shower_branch) return leaf.member == "Number";
  const auto can_be = [&](std::string_view name) {
    return leaf.branch.class_name == name || leaf.branch.class_name.empty();
  };
  bool is_field = is_one_of({"ET", "PID", "IsRecoPU"});
  for_each_field<Constituent>([&](const auto& field) { is_field |= field.leaf == leaf.member; });
  return (is_field && (can_be("Tower") || can_be("Track") || can_be("ParticleFlowCandidate"))) ||
         (can_be("Jet") && is_one_of({"PT", "Eta", "Phi", "Mass", "BTag", "Flavor"})) ||
         (can_be("GenParticle") &&
          is_one_of({"PID", "Status", "M1", "M2", "D1", "D2", "Px", "Py", "Pz", "E"}));
}

}  // namespace toptag
