#include "jets/pile_up.hpp"

namespace toptag {
bool has_pile_up(std::span<const Constituent> constituents) { return false; }
CleanView::CleanView(const Event& event, View view, PileUp treatment) : given_(event.view(view)) {}
}  // namespace toptag
