#include "toptag/event.hpp"

#include <algorithm>

#include "toptag/error.hpp"

namespace toptag {
namespace {

void require_equal(std::initializer_list<std::size_t> lengths) {
  if (std::ranges::min(lengths) != std::ranges::max(lengths)) {
    throw Error("the columns of a collection differ in length");
  }
}

}  // namespace

void Event::clear() {
  for (auto* list : {&eflow, &tower, &puppi}) list->clear();
  for (auto* list : {&bjets, &fat_jets}) list->clear();
  small_jets.clear();
  particles = {};
}

void Event::add(View view, Floats pt, Floats eta, Floats phi, std::span<const int> charge) {
  require_equal({pt.size(), eta.size(), phi.size(), charge.empty() ? pt.size() : charge.size()});
  for (std::size_t i = 0; i < pt.size(); ++i) {
    this->view(view).push_back(
        {pt[i], eta[i], phi[i], static_cast<std::int8_t>(charge.empty() ? 0 : charge[i])});
  }
}

void Event::add_bjets(Floats pt, Floats eta, Floats phi, Floats mass,
                      std::span<const unsigned> btag, int bit) {
  require_equal({pt.size(), eta.size(), phi.size(), mass.size(), btag.size()});
  if (bit < 0 || bit > 31) throw Error("BTag has only the bits 0 to 31");
  for (std::size_t i = 0; i < pt.size(); ++i) {
    if (btag[i] >> bit & 1) bjets.push_back({pt[i], eta[i], phi[i], mass[i]});
  }
}

}  // namespace toptag
