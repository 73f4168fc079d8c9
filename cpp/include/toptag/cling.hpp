// In ROOT's interpreter, including a toptag header loads the library too.
// `toptag config --shell` sets the variable.
#ifndef TOPTAG_CLING_HPP
#define TOPTAG_CLING_HPP

#ifdef __CLING__
#pragma cling add_library_path("$TOPTAG_LIBRARY_PATH")
#pragma cling load("libtoptag")
#endif

#endif
