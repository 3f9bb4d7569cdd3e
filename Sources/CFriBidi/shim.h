#include <fribidi.h>

// Swift cannot import these macros.
static const FriBidiParType KN_PARAGRAPH_AUTO = FRIBIDI_PAR_ON;
static const FriBidiParType KN_PARAGRAPH_LTR = FRIBIDI_PAR_LTR;
static const FriBidiParType KN_PARAGRAPH_RTL = FRIBIDI_PAR_RTL;
static const FriBidiCharType KN_TYPE_NEUTRAL = FRIBIDI_TYPE_ON;
