// In ROOT's interpreter, including a toptag header loads the library too.
#pragma once

#ifdef __CLING__
#pragma cling load("libtoptag")
#endif
