#include "delphes/jet_branches.hpp"

#include <algorithm>
#include <charconv>

namespace toptag {
namespace {

constexpr double usual_fat_radius = 0.8;

bool contains_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.contains(part); });
}

bool is_reconstructed_jets(const BranchSpec& branch) {
  const bool is_jets =
      branch.class_name.empty() ? branch.name.contains("Jet") : branch.class_name == "Jet";
  return is_jets && branch.name != branches::particle.name &&
         !contains_any(branch.name, {"Gen", "Truth", "Parton"});
}

/// From names such as JetAK8, CaloJet15 and FatJet. It is 0 for small jets.
double fat_radius(std::string_view name) {
  for (const std::string_view prefix : {"AK", "CA", "Jet", "jetR"}) {
    const std::size_t start = name.rfind(prefix);
    if (start == name.npos) continue;
    int tenths = 0;
    std::from_chars(name.data() + start + prefix.size(), name.data() + name.size(), tenths);
    if (8 <= tenths && tenths <= 20) return tenths / 10.0;
  }
  return contains_any(name, {"Fat", "fat", "Large"}) ? usual_fat_radius : 0;
}

}  // namespace

std::vector<std::string> small_jet_branches(const Contents& contents) {
  std::vector<std::string> found;
  for (const BranchSpec& branch : contents.branches) {
    if (is_reconstructed_jets(branch) && fat_radius(branch.name) == 0) found.push_back(branch.name);
  }
  return found;
}

std::vector<FatJetBranch> fat_jet_branches(const Contents& contents) {
  std::vector<FatJetBranch> found;
  for (const BranchSpec& branch : contents.branches) {
    const double radius = fat_radius(branch.name);
    if (is_reconstructed_jets(branch) && radius > 0) found.push_back({branch.name, radius});
  }
  return found;
}

}  // namespace toptag
