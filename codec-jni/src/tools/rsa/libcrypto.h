// The little of OpenSSL's libcrypto that the check uses, declared here so that it needs no headers.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
struct BIGNUM;
struct BN_CTX;
struct RSA;

const char* OpenSSL_version(int type);
BN_CTX* BN_CTX_new();
BIGNUM* BN_new();
BIGNUM* BN_dup(const BIGNUM* a);
int BN_set_word(BIGNUM* a, unsigned long word);
int BN_sub_word(BIGNUM* a, unsigned long word);
int BN_set_bit(BIGNUM* a, int bit);
int BN_is_bit_set(const BIGNUM* a, int bit);
int BN_rand_range(BIGNUM* result, const BIGNUM* end);
int BN_bn2binpad(const BIGNUM* a, unsigned char* to, int length);
BIGNUM* BN_bin2bn(const unsigned char* from, int length, BIGNUM* result);
BIGNUM* BN_mod_inverse(BIGNUM* result, const BIGNUM* a, const BIGNUM* modulus, BN_CTX* context);
int BN_nnmod(BIGNUM* result, const BIGNUM* a, const BIGNUM* modulus, BN_CTX* context);
int BN_mod_mul(BIGNUM* result, const BIGNUM* a, const BIGNUM* b, const BIGNUM* modulus,
               BN_CTX* context);
RSA* RSA_new();
int RSA_generate_key_ex(RSA* key, int bits, BIGNUM* exponent, void* callback);
const BIGNUM* RSA_get0_n(const RSA* key);
const BIGNUM* RSA_get0_p(const RSA* key);
const BIGNUM* RSA_get0_q(const RSA* key);
const BIGNUM* RSA_get0_dmp1(const RSA* key);
const BIGNUM* RSA_get0_dmq1(const RSA* key);
int RSA_private_encrypt(int length, const unsigned char* from, unsigned char* to, RSA* key,
                        int padding);
}
// NOLINTEND(bugprone-reserved-identifier)

constexpr int kRsaNoPadding = 3;
