# Evaluates a Delphes card as Delphes does, and prints which files it reads and its pile-up.
#
# Usage: tclsh read_card.tcl CARD
# Each line of output has fields separated by tabs:
#   source NAME                  a file that is sourced
#   input MODULE::PARAMETER NAME a file that a running module opens
#   merger MODULE MEAN           a running module that adds this many collisions on average
#   error MESSAGE                why the card cannot be evaluated

# The parameters that name a file, with Delphes' defaults, by the module's class.
set file_parameters {
  PileUpMerger {PileUpFile MinBias.pileup}
  PileUpMergerPythia8 {ConfigFile MinBias.cmnd}
  Hector {BeamLineFile cards/LHCB1IR5_5TeV.tfs}
  TrackSmearing {
    D0ResolutionFile errors.root DZResolutionFile errors.root PResolutionFile errors.root
    CtgThetaResolutionFile errors.root PhiResolutionFile errors.root
  }
}

proc report {args} { puts [join $args \t] }

proc evaluate {path} {
  set file [open $path]
  set script [string trimleft [read $file] \ufeff]
  close $file
  card eval $script
}

# Delphes puts the top card's folder before every name, even in a nested source.
proc source_file {name} {
  report source $name
  evaluate $::folder/$name
}

proc declare_module {class name args} {
  if {![info exists ::classes($name)]} { set ::classes($name) $class }
  if {[llength $args]} { card eval [list uplevel #0 [list namespace eval $name {*}$args]] }
}

proc value {variable default} {
  if {[card eval [list info exists $variable]]} { return [card eval [list set $variable]] }
  return $default
}

proc report_inputs {module} {
  if {![info exists ::classes($module)]} return
  if {![dict exists $::file_parameters $::classes($module)]} return
  if {[string match PileUpMerger* $::classes($module)]} {
    report merger $module [expr {double([value ${module}::MeanPileUp 10])}]
  }
  dict for {parameter default} [dict get $::file_parameters $::classes($module)] {
    # A resolution comes from a file only where it has no formula.
    if {[regsub {ResolutionFile$} $parameter ResolutionFormula formula]} {
      if {[value ${module}::$formula 0.0] ne "0.0"} continue
    }
    report input ${module}::$parameter [value ${module}::$parameter $default]
  }
}

set path [lindex $argv 0]
set folder [file dirname $path]
# Like Delphes' own interpreter, a safe one can neither open files nor run programs.
interp create -safe card
interp alias card source {} source_file
interp alias card module {} declare_module
interp alias card add card lappend
if {[catch {
  evaluate $path
  foreach module [value ExecutionPath {}] { report_inputs $module }
} message]} {
  report error [string map {\n { } \t { }} $message]
}
