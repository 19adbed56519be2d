// Guarding the range at every element takes several times the arithmetic. So where the kernel can read a
// chunk again, Parts go without and are HOPEFUL_PARTS; see fold.h. One that was out of range is sealed with
// a mark, which a merge hands on. CAREFUL(name) names the Part that does guard it, and its functions.

#undef ANY_PART
#if COMPLEX
#define ANY_PART(condition) (((condition).s0 | (condition).s1) != 0)
#elif N == 1
#define ANY_PART(condition) (condition)
#else
#define ANY_PART(condition) any(condition)
#endif

#ifdef CAN_REFOLD
#define HOPEFUL_PARTS
#define CAREFUL(name) W(careful_##name)
#define CAREFUL_LENGTH 32  // most elements in a Part
#else
#define CAREFUL(name) W(name)
#endif
