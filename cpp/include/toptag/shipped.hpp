// The taggers that come with toptag.
#ifndef TOPTAG_SHIPPED_HPP
#define TOPTAG_SHIPPED_HPP

#include <array>
#include <string>
#include <string_view>

#include "toptag/jet_definition.hpp"

namespace toptag {

struct ShippedTagger {
  std::string_view name;
  double radius;
};
inline constexpr std::array<ShippedTagger, 2> shipped_taggers{
    {{"default", 0.8}, {"default-R1.2", 1.2}}};

/// The folder of the shipped tagger for `radius`. Throws if there is none.
std::string default_tagger(double radius = JetDefinition{}.radius);

/// The folder of the shipped tagger of that name, unless it names a tagger of the user's. Any other
/// name is a folder already.
std::string tagger_folder(const std::string& name);

}  // namespace toptag

#endif
