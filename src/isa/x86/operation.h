/* Instructions that cost the same on a CPU form one operation, and a CPU's table times each. */
#pragma once

#include <Zydis/Zydis.h>

/* X(constant, mnemonics). A final * matches any ending, and the first match wins. An AVX mnemonic
 * is looked up without its v. An operation with no mnemonics is chosen by its operands. */
#define OPERATIONS(X)                                                                              \
    X(UNKNOWN, "")                                                                                 \
    X(NOP, "nop endbr* fnop fwait fxch rdssp* incssp* emms")                                       \
    X(PREFETCH, "prefetch*")                                                                       \
    X(MOVE, "mov movzx movsx movsxd push pop")                                                     \
    X(ALU, "add sub and or xor not neg inc dec cmp test cbw cwde cdqe stc clc cmc")                \
    X(LEA, "lea andn blsi blsr blsmsk bzhi movbe")                                                 \
    X(SLOW_LEA, "")                                                                                \
    X(SHIFT, "shl shr sar rol ror shlx shrx sarx rorx bt bts btr btc cwd cdq cqo")                 \
    X(SHIFT_BY_CL, "rcl rcr")                                                                      \
    X(DOUBLE_SHIFT, "shld shrd")                                                                   \
    X(TWO_FLAG_SELECT, "cmovbe cmovnbe setbe setnbe")                                              \
    X(SELECT, "cmov* set* adc sbb adcx adox lahf sahf")                                            \
    X(TWO_STEP_ALU, "bswap bextr leave")                                                           \
    X(EXCHANGE, "xchg xadd cld std")                                                               \
    X(COMPARE_EXCHANGE, "cmpxchg*")                                                                \
    X(BIT_COUNT, "popcnt lzcnt tzcnt")                                                             \
    X(BIT_SCAN, "bsf bsr")                                                                         \
    X(BIT_MIX, "pdep pext crc32")                                                                  \
    X(MULTIPLY, "imul")                                                                            \
    X(WIDE_MULTIPLY, "mul mulx")                                                                   \
    X(DIVIDE_32, "")                                                                               \
    X(DIVIDE_64, "div")                                                                            \
    X(SIGNED_DIVIDE_64, "idiv")                                                                    \
    X(JUMP, "jmp call ret")                                                                        \
    X(BRANCH, "j* loop*")                                                                          \
    X(STRING_START, "")                                                                            \
    X(STRING_STEP, "")                                                                             \
    X(FENCE, "mfence")                                                                             \
    X(LIGHT_FENCE, "lfence sfence")                                                                \
    X(PAUSE, "pause")                                                                              \
    X(SYSTEM, "syscall cpuid rdtsc* xgetbv xsave* xrstor* fxsave* fxrstor* rdrand rdseed "         \
              "fnstenv fldenv clflush*")                                                           \
    X(CONTROL_WORD, "ldmxcsr stmxcsr fldcw fnstcw fnstsw fnclex pushf* popf*")                     \
    X(ZERO_UPPER, "zeroupper zeroall")                                                             \
    X(VECTOR_MOVE, "movap* movup* movdqa movdqu movnt* lddqu")                                     \
    X(VECTOR_TRANSFER, "movd movq movmsk* pmovmskb comis* ucomis*")                                \
    X(VECTOR_ALU, "padd* psub* pand* por pxor andp* andnp* orp* xorp* blendp* pblendd")            \
    X(VECTOR_SHIFT, "pcmpeq* pcmpgt* pmin* pmax* pabs* pavg* psign* psllw pslld psllq psllv* "     \
                    "psrlw psrld psrlq psrlv* psra*")                                              \
    X(VECTOR_BLEND, "blendv* pblendvb maskmov* pmaskmov*")                                         \
    X(BROADCAST, "broadcast* pbroadcast* movddup movshdup movsldup")                               \
    X(SCALAR_MOVE, "movss movsd")                                                                  \
    X(SHUFFLE, "pshuf* shufp* punpck* unpck* pack* palignr pslldq psrldq pblendw permil* "         \
               "pmovsx* pmovzx* movhl* movlh* movhp* movlp* insertps")                             \
    X(LANE_SHUFFLE, "perm* insertf128 inserti128 extractf128 extracti128 psadbw")                  \
    X(ELEMENT_MOVE, "pextr* pinsr* extractps ptest testp*")                                        \
    X(HORIZONTAL, "hadd* hsub* phadd* phsub* dpp* mpsadbw")                                        \
    X(TWO_STEP_FLOAT, "pmulld round*")                                                             \
    X(VECTOR_MULTIPLY, "pmul* pmadd*")                                                             \
    X(FLOAT_ADD, "adds* addp* subs* subp*")                                                        \
    X(FLOAT_COMPARE, "min* max* cmpp* cmpss cmpsd")                                                \
    X(FLOAT_MULTIPLY, "muls* mulp* cvtdq2ps cvtps2dq cvttps2dq")                                   \
    X(MULTIPLY_ADD, "fmadd* fmsub* fnmadd* fnmsub*")                                               \
    X(INTEGER_CONVERT, "cvtsi2* cvtsd2si cvtss2si cvttsd2si cvttss2si")                            \
    X(CONVERT, "cvt*")                                                                             \
    X(ESTIMATE, "rcp* rsqrt* aes* phminposuw")                                                     \
    X(CARRYLESS_MULTIPLY, "pclmul*")                                                               \
    X(DIVIDE_SINGLE, "divss divps sqrtss sqrtps")                                                  \
    X(DIVIDE_DOUBLE, "divsd divpd")                                                                \
    X(ROOT_DOUBLE, "sqrtsd sqrtpd")                                                                \
    X(TEXT_COMPARE, "pcmpistr* pcmpestr*")                                                         \
    X(GATHER, "gather* pgather*")                                                                  \
    X(X87_MOVE, "fld fld1 fldz fldl* fldpi fst fstp fabs fchs ffree*")                             \
    X(X87_ADD, "fadd* fsub* fiadd fisub* fcom* fucom* fcmov* ftst fxam fild fist*")                \
    X(X87_MULTIPLY, "fmul* fimul")                                                                 \
    X(X87_DIVIDE, "fdiv* fidiv* fsqrt")                                                            \
    X(X87_FUNCTION, "fsin* fcos fptan fpatan f2xm1 fyl2x* fprem* fscale frndint fxtract")

typedef enum {
#define X(constant, mnemonics) OPERATION_##constant,
    OPERATIONS(X)
#undef X
        OPERATION_COUNT
} Operation;

/* Remembers what each mnemonic matched. Zeroed is ready. */
typedef struct {
    unsigned char of_mnemonic[ZYDIS_MNEMONIC_MAX_VALUE + 1];
} OperationIndex;

Operation operation_of(OperationIndex *index, const ZydisDecodedInstruction *instruction,
                       const ZydisDecodedOperand *operands);
