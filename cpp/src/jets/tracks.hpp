// Impact parameters as a detector would measure them.
#pragma once

#include <span>

#include "toptag/jet_definition.hpp"

namespace toptag {

/// The track, smeared if the card left it perfect. Without a `resolution` to do so, its impact
/// parameters become 0: they would be truth. The result depends on nothing but the arguments.
Constituent measured(Constituent track, TrackResolution resolution);

/// The z of the hard collision in mm, from the event's tracks as they are measured.
float primary_vertex(std::span<const Constituent> event, TrackResolution resolution);

/// Measures the jets' tracks, and refers them to the primary vertex of their `event`.
void measure_tracks(std::span<Jet> jets, std::span<const Constituent> event,
                    TrackResolution resolution);

}  // namespace toptag
