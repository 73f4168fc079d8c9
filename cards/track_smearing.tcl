# These lines follow lean_output.tcl. They give Delphes' stock CMS detector its TrackSmearing before
# the calorimeters, as the card of the JetClass data set has it. Some tracks then lose their pT.

set Unsmeared $ExecutionPath
set ExecutionPath {}
foreach name $Unsmeared {
  add ExecutionPath $name
  if {$name == "TrackMerger"} { add ExecutionPath TrackSmearing }
}
module TrackSmearing TrackSmearing {
  set InputArray TrackMerger/tracks
  set OutputArray tracks
  set ApplyToPileUp true
  set Bz $::ParticlePropagator::Bz
  source trackResolutionCMS.tcl
}
module SimpleCalorimeter ECal { set TrackInputArray TrackSmearing/tracks }
